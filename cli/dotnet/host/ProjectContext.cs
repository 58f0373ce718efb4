// Loads what a program that used the library would: the framework's own assemblies in place of packages that only
// fill in for them, then by the deps.json, then from the library's folder, and last what it was compiled against.
using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Runtime.Loader;

namespace JitgateHost;

internal sealed class ProjectContext : AssemblyLoadContext
{
    private readonly AssemblyDependencyResolver? resolver;
    private readonly Dictionary<string, string> framework;
    private readonly Dictionary<string, string> references;
    private readonly PatchedAssemblies patched;
    private readonly Dictionary<string, Assembly> loaded = new();
    private readonly string folder;

    public ProjectContext(string path, List<string> referencePaths, PatchedAssemblies patched)
    {
        this.patched = patched;
        folder = Path.GetDirectoryName(path)!;
        framework = ByName(((string?)AppContext.GetData("TRUSTED_PLATFORM_ASSEMBLIES") ?? "").Split(Path.PathSeparator));
        references = ByName(referencePaths);
        try { resolver = new AssemblyDependencyResolver(path); }
        catch (InvalidOperationException) { /* corerun has no host policy to ask, and a self-contained program has its own. */ }
    }

    public Assembly LoadPatched(string path)
    {
        lock (loaded)
            return loaded.TryGetValue(path, out Assembly? known) ? known : loaded[path] = LoadFromAssemblyPath(patched.PathFor(path));
    }

    // Null for the framework's, and for one that is missing.
    public string? PathOf(AssemblyName name)
    {
        string? path = resolver?.ResolveAssemblyToPath(name) ?? Path.Combine(folder, name.Name + ".dll");
        if (framework.TryGetValue(name.Name!, out string? shared) && (!File.Exists(path) || !IsUpgradeOf(path, shared))) return null;
        return File.Exists(path) || references.TryGetValue(name.Name!, out path) ? path : null;
    }

    protected override Assembly? Load(AssemblyName name) => PathOf(name) is string path ? LoadPatched(path) : null;

    protected override IntPtr LoadUnmanagedDll(string name) =>
        resolver?.ResolveUnmanagedDllToPath(name) is string path ? LoadUnmanagedDllFromPath(path) : IntPtr.Zero;

    private static Dictionary<string, string> ByName(IEnumerable<string> paths)
    {
        var byName = new Dictionary<string, string>(StringComparer.OrdinalIgnoreCase);
        foreach (string path in paths) byName.TryAdd(Path.GetFileNameWithoutExtension(path), path);
        return byName;
    }

    // A self-contained program's copy of the framework only works with its own core library.
    private bool IsUpgradeOf(string path, string shared) =>
        !File.Exists(Path.Combine(folder, "System.Private.CoreLib.dll")) &&
        GetAssemblyName(path).Version > GetAssemblyName(shared).Version;
}
