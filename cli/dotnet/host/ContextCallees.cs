// Compiles the methods outside the assembly that its compiled code calls, and what those call, breadth first.
// One line for each, with tabs between: "callee", the name of its copy, and its name as the call site spells it.
// One that the JIT has listed already needs no copy, and its line is "compiled" and its name.
using System;
using System.Collections.Generic;
using System.IO;
using System.IO.Enumeration;
using System.Reflection;

namespace JitgateHost;

internal sealed class ContextCallees
{
    // An entry point of the class library often only checks its arguments, and the loop is two calls further down.
    private const int Levels = 3;

    // Work is counted in bytes of IL, not in time, so that every run compiles the same methods.
    // Resolving, copying and starting the JIT take about as long as compiling this much IL.
    private const int WorkPerMethod = 100;

    // With this share of the work that the assembly took, a recording stays within 1.5 times as long.
    private const double ShareOfAssemblyWork = 0.25;

    // A small assembly's recording is mostly the start of processes, which leaves room for this much: about 0.1 s.
    private const int LeastWork = 30_000;

    // One larger body would take the place of a dozen ordinary ones.
    private const int LargestIl = 2_000;

    // A name in the listing, and the assembly where the types it mentions are looked for first.
    private sealed record Mention(string Name, Assembly Near);

    private readonly TextWriter output;
    private readonly Assembly assembly;
    private readonly OwnListing listing;
    private readonly CalleeResolver resolver;
    private readonly string[] knownGlobs;
    private readonly HashSet<string> ownTypes = new();
    private readonly HashSet<string> seen = new();
    private long workLeft;
    private int copies;

    private ContextCallees(TextWriter output, Assembly assembly, Discovery discovery, string[] knownGlobs, OwnListing listing)
    {
        this.output = output;
        this.assembly = assembly;
        this.knownGlobs = knownGlobs;
        this.listing = listing;
        resolver = new CalleeResolver(assembly);
        foreach (Type type in discovery.Definitions) ownTypes.Add(type.FullName!.Replace("\\", ""));
        long assemblyWork = discovery.IlBytes + (long)discovery.Methods.Count * WorkPerMethod;
        workLeft = Math.Max(LeastWork, (long)(assemblyWork * ShareOfAssemblyWork));
    }

    public static void Write(TextWriter output, Assembly assembly, Discovery discovery, string[] knownGlobs, string listingPath)
    {
        try
        {
            using var listing = new OwnListing(listingPath);
            new ContextCallees(output, assembly, discovery, knownGlobs, listing).CompileLevels();
        }
        catch (SystemException) { /* The assembly's own listing is good without them. */ }
    }

    private void CompileLevels()
    {
        listing.CatchUp();
        var callers = new List<Mention>();
        foreach (string name in listing.Names)
            if (ownTypes.Contains(JitName.TypeOf(name))) callers.Add(new Mention(name, assembly));

        for (int level = 1; level <= Levels && callers.Count > 0 && workLeft > WorkPerMethod; level++)
        {
            if (level > 1) listing.CatchUp();
            List<Mention> calls = NewCalls(callers);
            callers.Clear();
            foreach (Mention call in calls)
            {
                if (listing.Has(call.Name))
                {
                    output.WriteLine("compiled\t" + call.Name);
                    callers.Add(call);
                }
                else if (CompileCopy(call) is Mention copy) callers.Add(copy);
            }
        }
    }

    // Each method's first instantiation comes before any second one, so that one generic cannot use up the work.
    private List<Mention> NewCalls(List<Mention> callers)
    {
        var first = new List<Mention>();
        var further = new List<Mention>();
        var dottedNames = new HashSet<string>();
        foreach (Mention caller in callers)
        {
            foreach (string callee in listing.CalleesOf(caller.Name))
            {
                if (!seen.Add(callee) || ownTypes.Contains(JitName.TypeOf(callee)) || JitName.Parse(callee) is not JitName name) continue;
                string dotted = name.Dotted();
                if (!IsKnown(dotted)) (dottedNames.Add(dotted) ? first : further).Add(new Mention(callee, caller.Near));
            }
        }
        first.AddRange(further);
        return first;
    }

    private Mention? CompileCopy(Mention call)
    {
        if (workLeft <= WorkPerMethod) return null;
        try
        {
            if (resolver.Resolve(JitName.Parse(call.Name)!, call.Near) is not MethodBase method) return null;
            byte[] il = IlReader.Bytes(method);
            // An intrinsic whose body the runtime supplies has IL that only throws.
            if (il.Length == 0 || il.Length > LargestIl || WorkPerMethod + il.Length > workLeft || IlReader.AlwaysThrows(il)) return null;
            workLeft -= WorkPerMethod + il.Length;
            string name = $"callee{++copies}";
            if (!MethodCopy.Compile(method, name)) return null;
            output.WriteLine("callee\t" + name + "\t" + call.Name);
            return new Mention(OwnListing.DynamicClass + name, method.Module.Assembly);
        }
        catch (Exception) { return null; }
    }

    private bool IsKnown(string dottedName)
    {
        foreach (string glob in knownGlobs)
            if (FileSystemName.MatchesSimpleExpression(glob, dottedName, ignoreCase: false)) return true;
        return false;
    }
}
