// Runs before Main in every .NET process under a recorded command. They all append to one listing file, where they would
// write into each other and the SDK's own processes would get in. So each moves the JIT's open file to one of its own.
// It uses only the core library, so that one build loads on every runtime.
using System;
using System.Globalization;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

internal static class StartupHook
{
    [DllImport("libc", EntryPoint = "dup2")]
    private static extern int Duplicate(int from, int to);

    // Always listed, so that the JIT has opened its file by the time this returns.
    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    private static void OpenListing() { }

    public static void Initialize()
    {
        string? shared = Environment.GetEnvironmentVariable("DOTNET_JitStdOutFile");
        if (shared == null) return;
        OpenListing();
        string entry = Assembly.GetEntryAssembly()?.Location ?? "";
        string root = Path.GetFullPath(Path.Combine(Path.GetDirectoryName(typeof(object).Assembly.Location) ?? "/", "../../../sdk/"));
        bool isSdk = entry.StartsWith(root, StringComparison.Ordinal) && !entry.EndsWith("testhost.dll", StringComparison.Ordinal);
        string stem = $"{shared}.{Environment.ProcessId}";
        if (!isSdk) File.WriteAllText(stem + ".runtime", Environment.Version.ToString());
        using var own = File.OpenHandle(isSdk ? "/dev/null" : stem + ".dasm", isSdk ? FileMode.Open : FileMode.Create, FileAccess.Write, FileShare.ReadWrite);
        foreach (string link in Directory.GetFileSystemEntries("/proc/self/fd"))
        {
            if (new FileInfo(link).LinkTarget != shared) continue;
            if (Duplicate((int)own.DangerousGetHandle(), int.Parse(Path.GetFileName(link), CultureInfo.InvariantCulture)) < 0)
                throw new IOException($"jitgate could not give this process the listing {stem}.dasm");
        }
    }
}
