package tool

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

const wipingPhone = "phone.wipe"

// phoneFamily has the programs that reach a phone or its simulators, and those that run on one.
var phoneFamily = family{tools: []Tool{
	{
		Names: "adb", Opaque: "-s= -t= -H= -P= -L= -a -d -e", OptionsFirst: true,
		Subcommands: []Tool{
			{Verbs: []string{"shell|exec-out"}, Opaque: "-e= -n -T -t -x", Syntax: getopt.InOrder, Runs: runsOnPhone},
			{
				Verbs: []string{"uninstall"}, Opaque: "-k --user=",
				Dangers: []Danger{{wipingPhone, []string{"!-k"}, namesUsersApp}},
			},
		},
		Blocks: "TOOL shell rm -rf /sdcard/DCIM", Passes: "TOOL shell rm -rf /data/local/tmp/bench",
	},
	{
		Names: "pm", Opaque: "-k --user= --cache-only",
		Blocks: "TOOL clear com.whatsapp", Passes: "TOOL clear com.example",
		Dangers: []Danger{{wipingPhone, []string{"clear|uninstall !-k|--cache-only"}, namesUsersApp}},
	},
	{
		Names: "am recovery", Opaque: "-a= --wipe_data", Blocks: "TOOL --wipe_data", Passes: "TOOL force-stop a.b",
		Dangers: []Danger{{Rule: wipingPhone, When: resetsToFactory}},
	},
	{
		Names: "fastboot", Opaque: "-w -s= --slot=", Inert: "-h", Blocks: "TOOL -w", Passes: "TOOL erase cache",
		Dangers: []Danger{{Rule: wipingPhone, Lines: []string{
			"-w", "... erase|format* userdata|data|metadata|persist|system*", "flashing|oem unlock*|lock*",
		}}},
	},
	{
		Names: "xcrun", Opaque: "--sdk= --toolchain=",
		Blocks: "TOOL simctl erase all", Passes: "TOOL simctl delete unavailable",
		Dangers: []Danger{{Rule: wipingPhone, Lines: []string{"simctl erase|delete all"}}},
	},
	{
		Names: "simctl cfgutil", Blocks: "TOOL erase all",
		Dangers: []Danger{{Rule: wipingPhone, Lines: []string{"erase|delete all", "erase ."}}},
	},
}, rules: []Rule{{
	ID:      wipingPhone,
	Reason:  "This erases a phone, every simulator, or the data of one of the user's own apps.",
	Advice:  "Reset only the app that is being developed, or ask the user. To see what is connected",
	Instead: "adb devices -l",
	Block: []string{
		"fastboot erase userdata", "adb shell pm clear com.google.android.apps.photos", "xcrun simctl erase all",
	},
	Pass: []string{
		"adb shell pm clear com.example.shop", "adb -s emulator-5554 shell pm clear com.android.chrome",
		"xcrun simctl erase 'iPhone 16'",
	},
}}}

// aimsAtEmulator reports whether adb is told to use an emulator, which is made to be reset.
func (u *Use) aimsAtEmulator() bool {
	return u.Global.Has("-e") || strings.HasPrefix(u.Global.Text("-s")+u.Exported("ANDROID_SERIAL").Text, "emulator-")
}

func runsOnPhone(u *Use, p sh.Process) {
	if u.aimsAtEmulator() {
		return
	}
	words := u.Operands
	if u.Operand(0) == "su" && word.Listed("-c 0 root", u.Operand(1)) {
		words = u.After(2) // Android's su takes the rest of the line
	}
	if p = p.On(&word.Remote{Name: "the phone"}, word.Literal("/")); len(words) == 0 {
		p.ShellFile(stdin)
	} else {
		p.Shell(word.Join(" ", words...))
	}
}

// namesUsersApp knows the makers whose apps hold a person's photos, messages and keys. Any other may be the project's.
func namesUsersApp(u *Use) bool {
	const makers = `com.android. com.google.android. com.samsung. com.sec. com.whatsapp org.telegram. org.thoughtcrime.
		com.facebook. com.instagram. com.tencent. com.snapchat. com.discord com.spotify. com.microsoft. com.azure.
		com.authy. com.x8bit. com.beemdevelopment. org.mozilla. jp.naver. com.viber. com.termux`
	return !u.aimsAtEmulator() && slices.ContainsFunc(u.Operands, func(app Word) bool {
		isMaker := func(maker string) bool { return strings.HasPrefix(app.Text, maker) }
		return slices.ContainsFunc(strings.Fields(makers), isMaker)
	})
}

func resetsToFactory(u *Use) bool {
	action := strings.TrimPrefix(u.Text("-a"), "android.intent.action.")
	return u.Has("--wipe_data") || word.Listed("MASTER_CLEAR FACTORY_RESET", action)
}
