// Which methods in the diff's folder can behave differently from the base's. One line for each, with tabs between:
//   edited|affected  Type:Method  IL_SIZE  FILE:LINE  STATEMENT
// An edited method has other IL, and the statement is the first that differs. An affected one uses a type whose layout or
// virtual methods changed, a static field that did, or is in an assembly whose resources did.
// `opaque FILE` is a changed file of which no method can be seen to run: data, native code or precompiled code.
// `constant NAME` is a constant with another value, or a method whose parameter has another default.
using System;
using System.Collections.Generic;
using System.IO;

namespace JitgateHost;

internal static class Changes
{
    // `changedFiles` are relative to the folders. The base may lack some.
    public static void Write(TextWriter output, string baseFolder, string diffFolder, string sourceRoot, string[] changedFiles)
    {
        var before = new Dictionary<string, List<Definition>>();
        var changedAssemblies = new HashSet<string>();
        foreach (string file in changedFiles)
        {
            string path = Path.Combine(baseFolder, file);
            string either = File.Exists(path) ? path : Path.Combine(diffFolder, file);
            if (!AssemblyContents.IsPlainIl(either) || Path.GetDirectoryName(file) != "")
            {
                output.WriteLine($"opaque\t{MethodFacts.OneLine(file)}");
                continue;
            }
            changedAssemblies.Add(Path.GetFileNameWithoutExtension(file));
            if (either != path) continue;
            using var contents = new AssemblyContents(path);
            WriteChangedConstants(output, contents, Path.Combine(diffFolder, file));
            foreach (Definition definition in contents.Read())
            {
                before.TryAdd(definition.Key, []);
                before[definition.Key].Add(definition);
            }
        }

        var after = new List<(string Path, List<Definition> Definitions)>();
        var edited = new HashSet<Definition>(ReferenceEqualityComparer.Instance);
        foreach (string path in Directory.GetFiles(diffFolder, "*.dll"))
        {
            if (!AssemblyContents.IsPlainIl(path)) continue;
            using var contents = new AssemblyContents(path);
            bool isChanged = changedAssemblies.Contains(Path.GetFileNameWithoutExtension(path));
            if (!isChanged && !contents.RefersTo(changedAssemblies)) continue;
            after.Add((path, contents.Read()));
            foreach (Definition definition in isChanged ? after[^1].Definitions : [])
                if (before.GetValueOrDefault(definition.Key)?.Exists(old => old.Text == definition.Text) != true) edited.Add(definition);
        }

        HashSet<string> changedKeys = ChangedTypesAndFields(after, before);
        foreach ((string path, List<Definition> definitions) in after)
        {
            using var source = new SourceLines(path, sourceRoot, isJustBuilt: true);
            foreach (Definition definition in definitions)
            {
                if (definition is not MethodContents { IlSize: > 0 } method) continue;
                bool isEdited = edited.Contains(method);
                if (!isEdited && !changedKeys.Overlaps(method.Uses)) continue;
                int offset = isEdited && before.GetValueOrDefault(method.Key)?[0] is MethodContents old ? FirstDifference(old, method) : 0;
                output.WriteLine($"{(isEdited ? "edited" : "affected")}\t{MethodFacts.OneLine(method.Name)}\t{method.IlSize}\t{source.StatementAt(method.Token, offset)}");
            }
        }
    }

    private static void WriteChangedConstants(TextWriter output, AssemblyContents before, string diffPath)
    {
        if (!File.Exists(diffPath) || !AssemblyContents.IsPlainIl(diffPath)) return;
        using var after = new AssemblyContents(diffPath);
        Dictionary<string, (string Name, string Value)> old = before.ReadConstants();
        foreach ((string key, (string name, string value)) in after.ReadConstants())
            if (old.TryGetValue(key, out (string Name, string Value) earlier) && earlier.Value != value) output.WriteLine($"constant\t{MethodFacts.OneLine(name)}");
    }

    // Those whose old form is gone, and the types that hold such a struct or derive from such a class. What is new is only
    // used by edited code, even where the compiler's numbering gives it the key of something old.
    private static HashSet<string> ChangedTypesAndFields(List<(string Path, List<Definition> Definitions)> assemblies, Dictionary<string, List<Definition>> before)
    {
        var current = new List<Definition>();
        foreach ((_, List<Definition> definitions) in assemblies) current.AddRange(definitions.FindAll(definition => definition is not MethodContents));
        var forms = new HashSet<(string, string)>(current.ConvertAll(definition => (definition.Key, definition.Text)));
        var keys = new HashSet<string>();
        for (int known = -1; known < keys.Count;)
        {
            known = keys.Count;
            foreach (Definition definition in current)
            {
                if (keys.Overlaps(definition.Uses) || before.GetValueOrDefault(definition.Key)?.Exists(old => !forms.Contains((old.Key, old.Text))) == true)
                    keys.Add(definition.Key);
            }
        }
        return keys;
    }

    private static int FirstDifference(MethodContents before, MethodContents after)
    {
        for (int i = 0; i < after.Instructions.Count; i++)
            if (i >= before.Instructions.Count || before.Instructions[i].Text != after.Instructions[i].Text) return after.Instructions[i].Offset;
        return 0;
    }
}
