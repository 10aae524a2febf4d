// Package windows describes PowerShell's cmdlets, cmd's builtins and the programs of Windows.
package windows

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/catalog/database"
	"example.com/hookkit/rules/internal/catalog/network"
	"example.com/hookkit/rules/internal/catalog/service"
	"example.com/hookkit/rules/internal/catalog/system"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// Cmdlets has the cmdlets that shape a pipeline's objects, and those for processes, disks and servers.
var Cmdlets = tool.Family{Tools: []tool.Tool{
	{
		Names: "select-object",
		Grammar: tool.Grammar{Syntax: cmdlet,
			Options: `-Property= -ExcludeProperty= -ExpandProperty= -Unique -CaseInsensitive -Last=
				-First= -Skip= -SkipLast= -Wait -Index= -SkipIndex=`,
			Opaque: "-InputObject="},
		Effects: tool.Effects{Operands: tool.Names, Input: effect.Print, Func: shapes},
		Prints:  tool.Prints{Shape: selectsObjects},
		Examples: tool.Examples{Allows: "Get-ChildItem src | TOOL -First 3 Name",
			Asks: `Get-ChildItem src | TOOL -Property "$(cat a)"`},
	}, {
		Names: "sort-object get-unique",
		Grammar: tool.Grammar{Syntax: cmdlet,
			Options: `-Property= -Stable -Descending -Unique -Top= -Bottom= -Culture= -CaseSensitive
				-AsString -OnType -CaseInsensitive`,
			Opaque: "-InputObject="},
		Effects: tool.Effects{Operands: tool.Names, Input: effect.Print, Func: shapes},
		Prints:  tool.Prints{Shape: sortsObjects},
		Examples: tool.Examples{Blocks: "Get-ChildItem ~ | TOOL | Remove-Item -Recurse",
			Allows: "Get-ChildItem src | TOOL"},
	}, {
		Names: "where-object",
		Grammar: tool.Grammar{Syntax: cmdlet,
			Options: `-Property= -Value= -EQ|-IEQ -CEQ -NE|-INE -CNE -GT|-IGT -CGT -LT|-ILT -CLT -GE|-IGE
				-CGE -LE|-ILE -CLE -Like|-ILike -CLike -NotLike|-INotLike -CNotLike -Match|-IMatch -CMatch
				-NotMatch|-INotMatch -CNotMatch -Contains|-IContains -CContains -NotContains|-INotContains
				-CNotContains -In|-IIn -CIn -NotIn|-INotIn -CNotIn -Is -IsNot -Not`,
			Opaque: "-InputObject= -FilterScript="},
		Effects:  tool.Effects{Operands: tool.Names, Input: effect.Print, Func: shapes},
		Prints:   tool.Prints{Shape: filtersObjects, Seeks: seeksValues},
		Examples: tool.Examples{Allows: "Get-ChildItem src | TOOL Length -gt 9"},
	}, {
		Names: "measure-object out-null get-member",
		Grammar: tool.Grammar{Syntax: cmdlet,
			Options: `-Property= -StandardDeviation -Sum -AllStats -Average -Maximum -Minimum -Line -Word
				-Character -IgnoreWhiteSpace -Name= -MemberType|-Type= -Static -View= -Force`,
			Opaque: "-InputObject="},
		Effects:  tool.Effects{Operands: tool.Names, Func: shapes},
		Examples: tool.Examples{Passes: "Get-Content .env | TOOL", Allows: "Get-ChildItem src | TOOL"},
	}, {
		Names: "format-table format-list format-wide group-object out-string out-host join-string",
		Grammar: tool.Grammar{Syntax: cmdlet,
			Options: `-Property= -AutoSize -RepeatHeader -HideTableHeaders -Wrap -GroupBy= -View= -Force
				-Expand= -Column= -NoElement -AsHashTable|-AHT -AsString -CaseSensitive -Stream -Width=
				-NoNewline -Separator= -Culture= -OutputPrefix|-op= -OutputSuffix|-os= -SingleQuote
				-DoubleQuote -FormatString= -UseCulture`,
			Opaque: "-InputObject="},
		Effects:  tool.Effects{Operands: tool.Names, Input: effect.Print, Func: shapes},
		Examples: tool.Examples{Blocks: "Get-Content .env | TOOL", Allows: "Get-ChildItem src | TOOL"},
	}, {
		Names: "convertfrom-json convertto-json convertfrom-csv convertto-csv compare-object",
		Grammar: tool.Grammar{Syntax: cmdlet,
			Options: `-InputObject= -AsHashtable -Depth= -NoEnumerate -Compress -EnumsAsStrings -AsArray
				-Delimiter= -Header= -NoTypeInformation|-NTI -ReferenceObject= -DifferenceObject=
				-IncludeEqual -ExcludeDifferent -DateKind= -EscapeHandling= -UseCulture -QuoteFields|-QF=
				-UseQuotes|-UQ= -NoHeader -SyncWindow= -PassThru -CaseSensitive`},
		Effects:  tool.Effects{Operands: tool.Names, Input: effect.Print, Func: showsObjects},
		Examples: tool.Examples{Allows: "Get-Content go.mod | TOOL"},
	}, {
		Names:  "write-host write-warning write-error write-verbose write-information write-debug",
		Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Syntax: cmdlet,
			Options: "-Object|-Msg|-Message|-MessageData= -NoNewline -Separator= -ForegroundColor= -BackgroundColor="},
		Effects: tool.Effects{Operands: tool.Unlisted, Input: effect.Print, Func: showsObjects},
		Examples: tool.Examples{Blocks: `TOOL "$GITHUB_TOKEN"`, Allows: "TOOL done",
			Asks: "TOOL done -OutVariable path"},
	}, {
		Names: "get-date", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Syntax: cmdlet,
			Options: `-Date|-LastWriteTime= -UnixTimeSeconds|-UnixTime= -Year= -Month= -Day= -Hour=
				-Minute= -Second= -Millisecond= -DisplayHint= -UFormat= -Format= -AsUTC`},
		Effects: tool.Effects{Operands: tool.Names}, Examples: tool.Examples{Allows: "TOOL -Format o"},
	}, {
		Names: "get-command", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Syntax: cmdlet,
			Options: "-Name= -Verb= -Noun= -Module= -CommandType|-Type= -TotalCount= -Syntax -All -ListImported"},
		Effects:  tool.Effects{Operands: tool.Names},
		Examples: tool.Examples{Allows: "TOOL git -ea Ignore"},
	}, {
		Names: `get-location get-psdrive get-alias get-host get-culture get-timezone get-uptime
			get-service get-volume get-disk get-partition get-executionpolicy`,
		Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Syntax: cmdlet,
			Options: `-Name= -PSProvider= -DriveLetter= -Number= -DiskNumber= -List -ListAvailable
				-Scope= -Definition= -Since`},
		Effects:  tool.Effects{Operands: tool.Names},
		Examples: tool.Examples{Asks: "TOOL -CimSession box"},
	}, {
		Names: "get-module", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Syntax: cmdlet, Options: "-Name= -ListAvailable -PSEdition=",
			Opaque: "-All -Refresh -PSSession= -CimSession="},
		Effects:  tool.Effects{Operands: tool.Names, Func: namesNoPath},
		Examples: tool.Examples{Allows: "TOOL -ListAvailable Pester", Asks: "TOOL -ListAvailable ./a.psd1"},
	}, {
		Names: "get-random get-job get-computerinfo", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Syntax: cmdlet, Options: "-Minimum= -Maximum= -Id= -Name= -State= -Property="},
		Effects: tool.Effects{Operands: tool.NoOperands, Input: effect.Print},
	}, {
		Names: "start-sleep", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Syntax: cmdlet, Options: "-Seconds= -Milliseconds|-ms= -Duration|-ts="},
		Effects: tool.Effects{Operands: tool.Names}, Prints: tool.Prints{Shape: tool.PrintsNothing},
		Examples: tool.Examples{Allows: "TOOL -s 1"},
	}, {
		Names: "get-process", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Syntax: cmdlet,
			Options: "-Name|-ProcessName= -Id|-PID= -IncludeUserName -Module -FileVersionInfo|-FV|-FVI",
			Opaque:  "-InputObject= -ComputerName="},
		Effects: tool.Effects{Operands: tool.Names}, Prints: tool.Prints{Shape: getsProcesses},
		Examples: tool.Examples{Blocks: "TOOL node | Stop-Process",
			Passes: "TOOL -Id 4242 | Stop-Process", Allows: "TOOL node"},
	}, {
		Names: "get-nettcpconnection get-netudpendpoint", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Syntax: cmdlet,
			Options: "-LocalPort= -LocalAddress= -RemotePort= -RemoteAddress= -State= -OwningProcess="},
		Effects: tool.Effects{Operands: tool.Names}, Prints: tool.Prints{Shape: system.PrintsProcesses},
		Examples: tool.Examples{Blocks: "Stop-Process -Id $(TOOL)", Allows: "TOOL -LocalPort 80"},
	}, {
		Names: "get-ciminstance get-wmiobject", Grammar: tool.Grammar{Syntax: cmdlet},
		Prints:   tool.Prints{Shape: queriesProcesses},
		Examples: tool.Examples{Blocks: "TOOL Win32_Process | Stop-Process"},
	}, {
		Names: "stop-process", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Syntax: cmdlet, Inert: whatIf,
			Opaque: "-Name|-ProcessName= -Id= -InputObject= -PassThru -Force"},
		Dangers: []tool.Danger{
			{Rule: "process.kill-by-lookup", When: system.KillsFound},
			{Rule: "process.kill-by-name", Lines: []string{"-Name"}},
			{Rule: "process.kill-agent", When: system.KillsAgent},
		},
		Examples: tool.Examples{Blocks: "TOOL -n node", Passes: "TOOL -Id 4242 -Force"},
	}, {
		Names:   "remove-ciminstance remove-wmiobject invoke-cimmethod invoke-wmimethod",
		Grammar: tool.Grammar{Syntax: cmdlet, Inert: whatIf, Opaque: "-MethodName|-Name= -InputObject="},
		Dangers: []tool.Danger{{Rule: "process.kill-by-lookup", When: endsInstances}},
		Examples: tool.Examples{Blocks: "Get-CimInstance Win32_Process | TOOL -Name Terminate",
			Passes: "Get-CimInstance Win32_Process | TOOL -WhatIf"},
	}, {
		Names: `remove-azresourcegroup remove-azvm remove-azdisk remove-azakscluster remove-azkeyvault
			remove-ec2instance remove-ec2volume`,
		Grammar: tool.Grammar{Syntax: cmdlet, Inert: whatIf, Opaque: "-Force"},
		Dangers: []tool.Danger{{Rule: "cloud.delete-instance"}},
	}, {
		Names: `remove-azstorageaccount remove-azstoragecontainer remove-azstorageblob
			remove-s3bucket remove-s3object`,
		Grammar: tool.Grammar{Syntax: cmdlet, Inert: whatIf, Opaque: "-Force"},
		Dangers: []tool.Danger{{Rule: "cloud.delete-storage"}},
	}, {
		Names:   "remove-azsqldatabase remove-azsqlserver remove-rdsdbinstance remove-rdsdbcluster remove-ddbtable",
		Grammar: tool.Grammar{Syntax: cmdlet, Inert: whatIf, Opaque: "-Force"},
		Dangers: []tool.Danger{{Rule: "cloud.delete-database"}},
	}, {
		Names:   "stop-computer restart-computer",
		Grammar: tool.Grammar{Syntax: cmdlet, Inert: whatIf, Opaque: "-Force -ComputerName="},
		Dangers: []tool.Danger{{Rule: "process.shutdown"}},
	}, {
		Names:   "format-volume",
		Grammar: tool.Grammar{Syntax: cmdlet, Inert: whatIf, Opaque: "-DriveLetter= -FileSystem= -Force"},
		Dangers: []tool.Danger{{Rule: "disk.format"}},
	}, {
		Names:   "clear-disk remove-partition initialize-disk",
		Grammar: tool.Grammar{Syntax: cmdlet, Inert: whatIf, Opaque: "-Number= -RemoveData"},
		Dangers: []tool.Danger{{Rule: "disk.partition"}},
	}, {
		Names:   "remove-virtualdisk remove-storagepool",
		Grammar: tool.Grammar{Syntax: cmdlet, Inert: whatIf, Opaque: "-FriendlyName="},
		Dangers: []tool.Danger{{Rule: "disk.volume"}},
	}, {
		Names:    "clear-recyclebin",
		Grammar:  tool.Grammar{Syntax: cmdlet, Inert: whatIf, Opaque: "-DriveLetter= -Force"},
		Effects:  tool.Effects{Func: emptiesBin},
		Examples: tool.Examples{Blocks: "TOOL -Force", Passes: "TOOL -WhatIf"},
	}, {
		Names: "invoke-webrequest invoke-restmethod",
		Grammar: tool.Grammar{Syntax: cmdlet,
			Options: `-Uri= -Method= -OutFile= -UseBasicParsing -UserAgent=
				-ConnectionTimeoutSeconds|-TimeoutSec= -OperationTimeoutSeconds= -SkipCertificateCheck
				-SkipHttpErrorCheck -NoProxy -DisableKeepAlive -PassThru -MaximumRedirection=
				-MaximumRetryCount= -RetryIntervalSec= -HttpVersion= -SslProtocol= -SkipHeaderValidation`,
			Opaque: credential + `-CustomMethod|-CM= -Body= -Form= -InFile= -Headers= -ContentType=
				-Authentication= -Token= -Proxy= -WebSession= -SessionVariable|-SV= -Certificate=
				-UnixSocket= -UseDefaultCredentials -Resume -AllowUnencryptedAuthentication
				-AllowInsecureRedirect -PreserveAuthorizationOnRedirect -FollowRelLink|-FL
				-PreserveHttpMethodOnRedirect -ProxyUseDefaultCredentials -ProxyCredential=
				-CertificateThumbprint= -TransferEncoding= -ResponseHeadersVariable|-RHV=
				-StatusCodeVariable= -MaximumFollowRelLink|-ML=`},
		Effects: tool.Effects{Operands: tool.Names, Input: effect.Copy, Max: 1,
			Values: tool.Values{effect.Copy: "-InFile", effect.Overwrite: "-OutFile"}, Func: callsWeb},
		Runs: tool.Runs{Func: storesResponse}, Prints: tool.Prints{Shape: tool.Downloads},
		Examples: tool.Examples{Blocks: "TOOL -me delete https://api.example.invalid/volumes/7",
			Passes: "TOOL -Method Delete localhost:3000/a/7"},
	}, {
		Names: "invoke-sqlcmd",
		Grammar: tool.Grammar{Syntax: cmdlet,
			Opaque: credential + `-Query|-q= -InputFile= -ServerInstance= -Database= -ConnectionString=
				-Username= -Password= -QueryTimeout= -Variable= -TrustServerCertificate`},
		Dangers:  []tool.Danger{{Rule: "db.destructive-query", When: database.QueriesByCmdlet}},
		Examples: tool.Examples{Blocks: "TOOL -ServerInstance db -q 'DROP TABLE users'", Passes: "TOOL 'SELECT 1'"},
	},
}}

// shapes doubts an unknown argument, which may be a script block that the cmdlet would run.
func shapes(u *tool.Use) error {
	return tool.DoubtIf(!u.Script.IsPlain(word.Join("", u.Args...)), "an argument of "+u.Name+" could be code")
}

// namesNoPath is for a command that looks for a name on a search path, and elsewhere when it is given a folder.
func namesNoPath(u *tool.Use) error {
	sought := word.Join("", slices.Concat(u.Operands, u.Values("-Name"))...)
	return tool.DoubtIf(strings.ContainsAny(sought.Text, `/\:`+word.HoleMark), u.Name+" may be given a path")
}

func showsObjects(u *tool.Use) error {
	u.List.Shown = slices.Concat(u.Operands, u.Values("-Object -InputObject -ReferenceObject -DifferenceObject"))
	return u.CheckOptions(u.Options)
}

// selectsObjects passes its input on, unless it takes a property that names another file or process.
func selectsObjects(u *tool.Use) tool.Output {
	property := strings.ToLower(u.Text("-ExpandProperty"))
	isSame := property == "" || word.Listed("fullname pspath id owningprocess", property)
	dropsSome := u.Has("-First -Last -Index -Skip -SkipLast")
	return tool.Output{Kind: tool.OutputIf(isSame, tool.InputLines).Kind, Some: dropsSome}
}

func sortsObjects(u *tool.Use) tool.Output {
	return tool.Output{Kind: tool.InputLines, Some: u.Has("-Top -Bottom")}
}

func getsProcesses(u *tool.Use) tool.Output { return tool.Output{Processes: !u.Has("-Id")} }

// queriesProcesses tells a search among all processes from a query for one pid, or for something else.
func queriesProcesses(u *tool.Use) tool.Output {
	query := strings.ToLower(strings.ReplaceAll(word.Join("", u.Args...).Text, " ", ""))
	return tool.Output{Processes: strings.Contains(query, "win32_process") && !strings.Contains(query, "processid=")}
}

// endsInstances is Stop-Process for the processes that a CIM query found.
func endsInstances(u *tool.Use) bool {
	ends := strings.HasPrefix(u.Name, "remove-") || strings.EqualFold(u.Text("-MethodName"), "terminate")
	return ends && system.KillsFound(u)
}

func storesResponse(u *tool.Use, p interp.Process) {
	network.StoreDownloads(u, p, byProvider(u, u.Values("-OutFile")).files)
}

// emptiesBin names the folder in which Windows keeps what was deleted from a drive.
func emptiesBin(u *tool.Use) error {
	drive := cmp.Or(strings.TrimRight(cmp.Or(u.Text("-DriveLetter"), u.Operand(0)), `:\`+word.HoleMark), "C")
	u.AddEffect(effect.Effect{Kind: effect.Delete, Recursive: true}, u.Inner(word.Literal(drive+`:/$Recycle.Bin`)))
	return nil
}

func callsWeb(u *tool.Use) error {
	u.List.Sent = u.Values("-Body -Form")
	body := word.Join("&", slices.Concat(u.List.Sent, u.Contents(u.Values("-InFile")))...)
	address := word.LastGiven(u.At(0), u.Value("-Uri"))
	u.Add(effect.Print, network.LocalFile(address))
	service.Request(u, cmp.Or(u.Text("-Method -CustomMethod"), "GET"), address, body)
	return cmp.Or(network.CheckRequests(u, nil), tool.DoubtIf(u.Stdin.Text != "", "its input is sent as the body"),
		tool.DoubtIf(u.Text("-MaximumRedirection") != "0", u.Name+" follows redirects"))
}
