package tool

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/sql"
	"example.com/hookkit/rules/internal/word"
)

const (
	// objectFilters pass on some of the objects that they get.
	objectFilters = "select-object sort-object where-object get-unique"
	webCmdlets    = "invoke-webrequest invoke-restmethod"

	onListing = "Get-ChildItem src | TOOL"
)

// cmdletFamily has the cmdlets that shape a pipeline's objects, and those for processes, disks and servers.
var cmdletFamily = family{tools: []Tool{
	{
		Names: "select-object", Syntax: cmdlet, Takes: names, Input: effect.Print, Does: shapes, Prints: selectsObjects,
		Options: `-Property= -ExcludeProperty= -ExpandProperty= -Unique -CaseInsensitive -Last= -First= -Skip=
			-SkipLast= -Wait -Index= -SkipIndex=`,
		Opaque: "-InputObject=", Allows: onListing + " -First 3 Name", Asks: onListing + ` -Property "$(cat a)"`,
	},
	{
		Names: "sort-object get-unique", Syntax: cmdlet, Takes: names, Input: effect.Print, Does: shapes,
		Options: "-Property= -Stable -Descending -Unique -Top= -Bottom= -Culture= -CaseSensitive -AsString -OnType " +
			"-CaseInsensitive",
		Opaque: "-InputObject=", Prints: sortsObjects, Allows: onListing,
		Blocks: "Get-ChildItem ~ | TOOL | Remove-Item -Recurse",
	},
	{
		Names: "where-object", Syntax: cmdlet, Takes: names, Input: effect.Print, Does: shapes, Prints: filtersObjects,
		Options: `-Property= -Value= -EQ|-IEQ -CEQ -NE|-INE -CNE -GT|-IGT -CGT -LT|-ILT -CLT -GE|-IGE -CGE -LE|-ILE
			-CLE -Like|-ILike -CLike -NotLike|-INotLike -CNotLike -Match|-IMatch -CMatch -NotMatch|-INotMatch
			-CNotMatch -Contains|-IContains -CContains -NotContains|-INotContains -CNotContains -In|-IIn -CIn
			-NotIn|-INotIn -CNotIn -Is -IsNot -Not`,
		Opaque: "-InputObject= -FilterScript=", Allows: onListing + " Length -gt 9",
	},
	{
		Names: "measure-object out-null get-member", Syntax: cmdlet,
		Takes: names, Does: shapes, Opaque: "-InputObject=",
		Options: `-Property= -StandardDeviation -Sum -AllStats -Average -Maximum -Minimum -Line -Word -Character
			-IgnoreWhiteSpace -Name= -MemberType|-Type= -Static -View= -Force`,
		Allows: onListing, Passes: "Get-Content .env | TOOL",
	},
	{
		Names: "format-table format-list format-wide group-object out-string out-host join-string", Syntax: cmdlet,
		Options: `-Property= -AutoSize -RepeatHeader -HideTableHeaders -Wrap -GroupBy= -View= -Force -Expand= -Column=
			-NoElement -AsHashTable|-AHT -AsString -CaseSensitive -Stream -Width= -NoNewline -Separator= -Culture=
			-OutputPrefix|-op= -OutputSuffix|-os= -SingleQuote -DoubleQuote -FormatString= -UseCulture`,
		Opaque: "-InputObject=", Takes: names, Input: effect.Print, Does: shapes, Allows: onListing,
		Blocks: "Get-Content .env | TOOL",
	},
	{
		Names: "convertfrom-json convertto-json convertfrom-csv convertto-csv compare-object", Syntax: cmdlet,
		Options: `-InputObject= -AsHashtable -Depth= -NoEnumerate -Compress -EnumsAsStrings -AsArray -Delimiter=
			-Header= -NoTypeInformation|-NTI -ReferenceObject= -DifferenceObject= -IncludeEqual -ExcludeDifferent
			-DateKind= -EscapeHandling= -UseCulture -QuoteFields|-QF= -UseQuotes|-UQ= -NoHeader -SyncWindow= -PassThru
			-CaseSensitive`,
		Takes: names, Input: effect.Print, Does: showsObjects, Allows: "Get-Content go.mod | TOOL",
	},
	{
		Names: "write-host write-warning write-error write-verbose write-information write-debug", Syntax: cmdlet,
		Options: "-Object|-Msg|-Message|-MessageData= -NoNewline -Separator= -ForegroundColor= -BackgroundColor=",
		Takes:   unlisted, Input: effect.Print, Does: showsObjects, WritesNothing: true,
		Allows: "TOOL done", Asks: "TOOL done -OutVariable path", Blocks: `TOOL "$GITHUB_TOKEN"`,
	},
	{
		Names: "get-date", Syntax: cmdlet, Takes: names, WritesNothing: true, Allows: "TOOL -Format o",
		Options: `-Date|-LastWriteTime= -UnixTimeSeconds|-UnixTime= -Year= -Month= -Day= -Hour= -Minute= -Second=
			-Millisecond= -DisplayHint= -UFormat= -Format= -AsUTC`,
	},
	{
		Names: "get-command", Syntax: cmdlet, Takes: names, WritesNothing: true, Allows: "TOOL git -ea Ignore",
		Options: "-Name= -Verb= -Noun= -Module= -CommandType|-Type= -TotalCount= -Syntax -All -ListImported",
	},
	{
		Names: "get-location get-psdrive get-alias get-host get-culture get-timezone get-uptime " +
			"get-service get-volume get-disk get-partition get-executionpolicy",
		Options: "-Name= -PSProvider= -DriveLetter= -Number= -DiskNumber= -List -ListAvailable " +
			"-Scope= -Definition= -Since",
		Syntax: cmdlet, Takes: names, WritesNothing: true, Allows: "TOOL", Asks: "TOOL -CimSession box",
	},
	{
		Names: "get-module", Syntax: cmdlet, Options: "-Name= -ListAvailable -PSEdition=", Takes: names,
		Opaque: "-All -Refresh -PSSession= -CimSession=", Does: namesNoPath, WritesNothing: true,
		Allows: "TOOL -ListAvailable Pester", Asks: "TOOL -ListAvailable ./a.psd1",
	},
	{
		Names: "get-random get-job get-computerinfo", Syntax: cmdlet, Takes: nothing, WritesNothing: true,
		Options: "-Minimum= -Maximum= -Id= -Name= -State= -Property=", Input: effect.Print, Allows: "TOOL",
	},
	{
		Names: "start-sleep", Syntax: cmdlet, Options: "-Seconds= -Milliseconds|-ms= -Duration|-ts=", Takes: names,
		Prints: printsNothing, WritesNothing: true, Allows: "TOOL -s 1",
	},
	{
		Names: "get-process", Syntax: cmdlet, Takes: names, Prints: getsProcesses, WritesNothing: true,
		Options: "-Name|-ProcessName= -Id|-PID= -IncludeUserName -Module -FileVersionInfo|-FV|-FVI",
		Opaque:  "-InputObject= -ComputerName=", Allows: "TOOL node",
		Blocks: "TOOL node | Stop-Process", Passes: "TOOL -Id 4242 | Stop-Process",
	},
	{
		Names: "get-nettcpconnection get-netudpendpoint", Syntax: cmdlet, Takes: names, Prints: printsProcesses,
		Options: "-LocalPort= -LocalAddress= -RemotePort= -RemoteAddress= -State= -OwningProcess=", WritesNothing: true,
		Allows: "TOOL -LocalPort 80", Blocks: "Stop-Process -Id $(TOOL)",
	},
	{
		Names: "get-ciminstance get-wmiobject", Syntax: cmdlet, Prints: queriesProcesses,
		Blocks: "TOOL Win32_Process | Stop-Process",
	},
	{
		Names: "stop-process", Syntax: cmdlet, Opaque: "-Name|-ProcessName= -Id= -InputObject= -PassThru -Force",
		Inert: whatIf, Does: killsFound, WritesNothing: true, Blocks: "TOOL -n node", Passes: "TOOL -Id 4242 -Force",
		Dangers: []Danger{{Rule: killByName, Lines: []string{"-Name"}}, {Rule: "process.kill-agent", When: killsAgent}},
	},
	{
		Names: "remove-ciminstance remove-wmiobject invoke-cimmethod invoke-wmimethod", Syntax: cmdlet, Inert: whatIf,
		Opaque: "-MethodName|-Name= -InputObject=", Does: endsInstances,
		Blocks: "Get-CimInstance Win32_Process | TOOL -Name Terminate",
		Passes: "Get-CimInstance Win32_Process | TOOL -WhatIf",
	},
	{
		Names: "remove-azresourcegroup remove-azvm remove-azdisk remove-azakscluster remove-azkeyvault " +
			"remove-ec2instance remove-ec2volume",
		Syntax: cmdlet, Opaque: "-Force", Inert: whatIf, Dangers: []Danger{{Rule: "cloud.delete-instance"}},
		Blocks: "TOOL shop -Force", Passes: "TOOL shop -WhatIf",
	},
	{
		Names: "remove-azstorageaccount remove-azstoragecontainer remove-azstorageblob " +
			"remove-s3bucket remove-s3object",
		Syntax: cmdlet, Opaque: "-Force", Inert: whatIf, Dangers: []Danger{{Rule: "cloud.delete-storage"}},
		Blocks: "TOOL shop -Force", Passes: "TOOL shop -WhatIf",
	},
	{
		Names:  "remove-azsqldatabase remove-azsqlserver remove-rdsdbinstance remove-rdsdbcluster remove-ddbtable",
		Syntax: cmdlet, Opaque: "-Force", Inert: whatIf, Dangers: []Danger{{Rule: "cloud.delete-database"}},
		Blocks: "TOOL shop -Force", Passes: "TOOL shop -WhatIf",
	},
	{
		Names: "stop-computer restart-computer", Syntax: cmdlet, Opaque: "-Force -ComputerName=", Inert: whatIf,
		Dangers: []Danger{{Rule: shuttingDown}}, Blocks: "TOOL -Force", Passes: "TOOL -WhatIf",
	},
	{
		Names: "format-volume", Syntax: cmdlet, Opaque: "-DriveLetter= -FileSystem= -Force", Inert: whatIf,
		Dangers: []Danger{{Rule: "disk.format"}}, Blocks: "TOOL -DriveLetter E", Passes: "TOOL E -WhatIf",
	},
	{
		Names:  "clear-disk remove-partition initialize-disk",
		Syntax: cmdlet, Opaque: "-Number= -RemoveData", Inert: whatIf,
		Dangers: []Danger{{Rule: partitioning}}, Blocks: "TOOL 1 -Confirm:False", Passes: "TOOL 1 -WhatIf",
	},
	{
		Names: "remove-virtualdisk remove-storagepool", Syntax: cmdlet, Opaque: "-FriendlyName=", Inert: whatIf,
		Dangers: []Danger{{Rule: losingVolume}}, Blocks: "TOOL data", Passes: "TOOL data -WhatIf",
	},
	{
		Names: "clear-recyclebin", Syntax: cmdlet, Opaque: "-DriveLetter= -Force", Inert: whatIf, Does: emptiesBin,
		Blocks: "TOOL -Force", Passes: "TOOL -WhatIf",
	},
	{
		Names: webCmdlets, Syntax: cmdlet,
		Takes: names, Most: 1, Input: effect.Copy, Does: callsWeb, Runs: storesDownloads,
		Options: `-Uri= -Method= -OutFile= -UseBasicParsing -UserAgent= -ConnectionTimeoutSeconds|-TimeoutSec=
			-OperationTimeoutSeconds= -SkipCertificateCheck -SkipHttpErrorCheck -NoProxy -DisableKeepAlive -PassThru
			-MaximumRedirection= -MaximumRetryCount= -RetryIntervalSec= -HttpVersion= -SslProtocol=
			-SkipHeaderValidation`,
		Opaque: credential + `-CustomMethod|-CM= -Body= -Form= -InFile= -Headers= -ContentType= -Authentication= -Token=
			-Proxy= -WebSession= -SessionVariable|-SV= -Certificate= -UnixSocket= -UseDefaultCredentials -Resume
			-AllowUnencryptedAuthentication -AllowInsecureRedirect -PreserveAuthorizationOnRedirect -FollowRelLink|-FL
			-PreserveHttpMethodOnRedirect -ProxyUseDefaultCredentials -ProxyCredential= -CertificateThumbprint=
			-TransferEncoding= -ResponseHeadersVariable|-RHV= -StatusCodeVariable= -MaximumFollowRelLink|-ML=`,
		Values: []Value{{"-InFile", effect.Copy}, {"-OutFile", effect.Overwrite}}, Prints: downloads,
		Blocks: "TOOL -me delete https://api.example.invalid/volumes/7",
		Passes: "TOOL -Method Delete localhost:3000/a/7",
	},
	{
		Names: "invoke-sqlcmd", Syntax: cmdlet, Does: invokesSQL,
		Blocks: "TOOL -ServerInstance db -q 'DROP TABLE users'",
		Opaque: credential + `-Query|-q= -InputFile= -ServerInstance= -Database= -ConnectionString= -Username=
			-Password= -QueryTimeout= -Variable= -TrustServerCertificate`,
		Passes: "TOOL 'SELECT 1'",
	},
}}

// shapes doubts an unknown argument, which may be a script block that the cmdlet would run.
func shapes(u *Use) error {
	return doubtIf(!u.Script.isPlain(word.Join("", u.Args...)), "an argument of "+u.Name+" could be code")
}

// namesNoPath is for a command that looks for a name on a search path, and elsewhere when it is given a folder.
func namesNoPath(u *Use) error {
	sought := word.Join("", slices.Concat(u.Operands, u.Values("-Name"))...)
	return doubtIf(strings.ContainsAny(sought.Text, `/\:`+word.HoleMark), u.Name+" may be given a path")
}

func showsObjects(u *Use) error {
	u.list.Shown = slices.Concat(u.Operands, u.Values("-Object -InputObject -ReferenceObject -DifferenceObject"))
	return u.checkOptions(u.Options)
}

// selectsObjects passes its input on, unless it takes a property that names another file or process.
func selectsObjects(u *Use) Output {
	property := strings.ToLower(u.Text("-ExpandProperty"))
	isSame := property == "" || word.Listed("fullname pspath id owningprocess", property)
	dropsSome := u.Has("-First -Last -Index -Skip -SkipLast")
	return Output{Kind: outputIf(isSame, InputLines).Kind, Some: dropsSome}
}

func sortsObjects(u *Use) Output { return Output{Kind: InputLines, Some: u.Has("-Top -Bottom")} }

func getsProcesses(u *Use) Output { return Output{Processes: !u.Has("-Id")} }

// queriesProcesses tells a search among all processes from a query for one pid, or for something else.
func queriesProcesses(u *Use) Output {
	query := strings.ToLower(strings.ReplaceAll(word.Join("", u.Args...).Text, " ", ""))
	return Output{Processes: strings.Contains(query, "win32_process") && !strings.Contains(query, "processid=")}
}

// stoppedProcesses returns the words that hold what Stop-Process ends.
func stoppedProcesses(u *Use) []Word {
	return slices.Concat(u.Operands, u.Values("-Id -InputObject"), u.Stdin.Fields("\n"))
}

// endsInstances is Stop-Process for the processes that a CIM query found.
func endsInstances(u *Use) error {
	if strings.HasPrefix(u.Name, "remove-") || strings.EqualFold(u.Text("-MethodName"), "terminate") {
		return killsFound(u)
	}
	return nil
}

func connectionPorts(u *Use) (portSearch, bool) {
	s := portSearch{protocol: "udp", listening: strings.EqualFold(u.Text("-State"), "listen")}
	if u.Is("get-nettcpconnection") {
		s.protocol = "tcp"
	}
	return s, s.addPorts(word.Join(",", u.Values("-LocalPort")...).Text)
}

// emptiesBin names the folder in which Windows keeps what was deleted from a drive.
func emptiesBin(u *Use) error {
	drive := cmp.Or(strings.TrimRight(cmp.Or(u.Text("-DriveLetter"), u.Operand(0)), `:\`+word.HoleMark), "C")
	u.addLike(effect.Effect{Kind: effect.Delete, Recursive: true}, u.Inner(word.Literal(drive+`:/$Recycle.Bin`)))
	return nil
}

func callsWeb(u *Use) error {
	u.list.Sent = u.Values("-Body -Form")
	body := word.Join("&", slices.Concat(u.list.Sent, u.contents(u.Values("-InFile")))...)
	address := lastGiven(u.firstOperand(), u.value("-Uri"))
	u.add(effect.Print, localFile(address))
	u.requests(cmp.Or(u.Text("-Method -CustomMethod"), "GET"), address, body)
	return cmp.Or(u.checkRequests(nil), doubtIf(u.Stdin.Text != "", "its input is sent as the body"),
		doubtIf(u.Text("-MaximumRedirection") != "0", u.Name+" follows redirects"))
}

func invokesSQL(u *Use) error {
	db := database{host: u.value("-ServerInstance"), name: u.value("-Database")}
	if u.Has("-ConnectionString") {
		db = database{host: unknownWord("the server")}
	}
	return u.clientOf(sql.RollsBackDDL, db).send(slices.Concat(u.Values("-Query"), u.Operands), u.Values("-InputFile"))
}
