// On Windows the SDK starts a native tool through a batch file, in which cmd reads the ^ of HEAD^. For a managed tool it
// installs the package's own shim, so the package gives jitgate.exe as the shim of this program. Only `dnx` and local
// tools, which have no shim, really run it.
using System;
using System.Diagnostics;
using System.IO;

// Ctrl-C reaches jitgate too, which has to clean up before the prompt comes back.
Console.CancelKeyPress += (_, press) => press.Cancel = true;
using Process jitgate = Process.Start(Path.Combine(AppContext.BaseDirectory, "shims", "win-x64", "jitgate.exe"), args);
jitgate.WaitForExit();
return jitgate.ExitCode;
