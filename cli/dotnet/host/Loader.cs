// Loads the assembly so that its methods can be compiled. The runtime compiles none until the module initializers have
// returned, so those that fail or wait are taken out, and the assembly is loaded again.
using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

namespace JitgateHost;

internal static class Loader
{
    private sealed record Initializer(string Path, MethodDefinitionHandle Method);

    public static Assembly Load(string path, Plan plan, Constructors constructors)
    {
        if (Path.GetFileName(path) == "System.Private.CoreLib.dll") return typeof(object).Assembly;
        var patched = new PatchedAssemblies();
        var context = new ProjectContext(path, plan.References, patched);
        List<Initializer> initializers = FindInitializers(path, context);
        if (constructors.AreWanted && plan.Target != "")
        {
            TargetAnswers.Patch(context.LoadPatched(path), plan.Target, patched);
            if (!patched.IsEmpty) context = new ProjectContext(path, plan.References, patched);
        }
        bool Fails(Initializer each) => !constructors.AreWanted || !constructors.RunModuleInitializers(context.LoadPatched(each.Path));
        while (initializers.Find(Fails) is Initializer failed)
        {
            initializers.Remove(failed);
            patched.Replace(failed.Path, failed.Method, 0, [(byte)OpCodes.Ret.Value]);
            context = new ProjectContext(path, plan.References, patched);
        }
        return context.LoadPatched(path);
    }

    // Of the assembly and of all that it refers to, those of its dependencies first.
    private static List<Initializer> FindInitializers(string path, ProjectContext context)
    {
        var initializers = new List<Initializer>();
        List<string> paths = [path];
        for (int done = 0; done < paths.Count; done++)
        {
            using var image = new PEReader(File.OpenRead(paths[done]));
            if (!image.HasMetadata) continue;
            MetadataReader metadata = image.GetMetadataReader();
            foreach (MethodDefinitionHandle method in metadata.GetTypeDefinition(MetadataTokens.TypeDefinitionHandle(1)).GetMethods())
                if (metadata.GetString(metadata.GetMethodDefinition(method).Name) == ".cctor") initializers.Insert(0, new Initializer(paths[done], method));
            foreach (AssemblyReferenceHandle reference in metadata.AssemblyReferences)
            {
                var name = new AssemblyName { Name = metadata.GetString(metadata.GetAssemblyReference(reference).Name) };
                if (context.PathOf(name) is string found && !paths.Contains(found)) paths.Add(found);
            }
        }
        return initializers;
    }
}
