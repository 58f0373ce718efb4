// Runs static constructors. Without that, `static readonly` values are not folded, and loops carry checks that real code
// lacks. Two kinds of line describe the result, with tabs between:
//   trouble TYPE EXCEPTIONS   its constructor met exceptions, caught or not, or did not finish
//   folded  FIELD HASH        of all that the JIT can see of a `static readonly` value
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;

namespace JitgateHost;

internal sealed class Constructors
{
    // Structs within structs.
    private const int DeepestField = 4;

    private readonly TimeSpan limit;
    private readonly List<string> notices;
    private readonly List<string> troubles = new();
    private readonly List<Type> finished = new();
    private int exceptions;

    public Constructors(TimeSpan limit, List<string> notices)
    {
        (this.limit, this.notices) = (limit, notices);
        AppDomain.CurrentDomain.FirstChanceException += (_, _) => Interlocked.Increment(ref exceptions);
    }

    public bool AreWanted => limit > TimeSpan.Zero;

    // What a constructor reads may be folded into the code, and the code is published. The runtime has read its own
    // settings by now, but the class library reads those of DOTNET_SYSTEM_ late, and Windows needs its folder.
    public static void HideEnvironment(List<string> passed)
    {
        foreach (DictionaryEntry variable in Environment.GetEnvironmentVariables())
        {
            string name = (string)variable.Key;
            bool isNeeded = name.StartsWith("DOTNET_SYSTEM_", StringComparison.Ordinal) || name.Equals("SystemRoot", StringComparison.OrdinalIgnoreCase);
            // Windows keeps each drive's working directory under a name that starts so.
            if (!isNeeded && !name.StartsWith('=') && !passed.Contains(name)) Environment.SetEnvironmentVariable(name, null);
        }
    }

    public void RunAll(List<Type> types)
    {
        foreach (Type type in types)
        {
            string? failure = Try(type.ToString(), () => RuntimeHelpers.RunClassConstructor(type.TypeHandle), out bool hasThrown);
            if (failure == null) finished.Add(type);
            // A generic's type arguments were only a guess.
            else if (!hasThrown || !type.IsGenericType) notices.Add($"The static constructor of {type} {failure}, so its fields are not folded.");
        }
    }

    // If this fails, none of the assembly's methods can be compiled.
    public bool RunModuleInitializers(Assembly assembly)
    {
        string name = assembly.GetName().Name!;
        string? failure = Try(name, () => RuntimeHelpers.RunModuleConstructor(assembly.ManifestModule.ModuleHandle), out _);
        if (failure != null) notices.Add($"A module initializer of {name} {failure}, so the code was compiled without any.");
        return failure == null;
    }

    // Last of all, since reflection initialises parts of the class library, and that changes the code that uses them.
    public void Describe(TextWriter output)
    {
        foreach (string trouble in troubles) output.WriteLine("trouble\t" + trouble);
        foreach (Type type in finished)
        {
            foreach (FieldInfo field in type.GetFields(Discovery.Declared & ~BindingFlags.Instance))
                if (field.IsInitOnly) output.WriteLine($"folded\t{MethodFacts.OneLine($"{type}.{field.Name}")}\t{Fnv.Of(ValueOf(field, null, DeepestField)):x}");
        }
    }

    // Null if it ends in time and without an exception.
    private string? Try(string owner, Action initialise, out bool hasThrown)
    {
        Exception? failure = null;
        Interlocked.Exchange(ref exceptions, 0);
        var thread = new Thread(() =>
        {
            try { initialise(); }
            catch (Exception error) { failure = error.InnerException ?? error; }
        })
        { IsBackground = true };
        thread.Start();
        bool hasEnded = thread.Join(limit);
        if (!hasEnded || exceptions > 0) troubles.Add($"{MethodFacts.OneLine(owner)}\t{exceptions}");
        hasThrown = failure != null;
        if (!hasEnded) return $"did not finish in {limit.TotalSeconds} s";
        return failure == null ? null : $"threw {failure.GetType().Name}";
    }

    // Of an object the JIT sees only the type, and the length of an array.
    private static string ValueOf(FieldInfo field, object? owner, int depth)
    {
        object? value;
        try { value = field.GetValue(owner); }
        catch (SystemException) { return ""; }
        if (value is null or string || value.GetType().IsPrimitive) return Convert.ToString(value, CultureInfo.InvariantCulture) ?? "";
        if (!field.FieldType.IsValueType || depth == 0) return $"{value.GetType()} {(value as Array)?.Length}";
        FieldInfo[] parts = value.GetType().GetFields(Discovery.Declared & ~BindingFlags.Static);
        return string.Join(',', Array.ConvertAll(parts, part => ValueOf(part, value, depth - 1)));
    }
}
