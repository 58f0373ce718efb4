// What an assembly defines, and what each part depends on, read without loading it. One line for each, with tabs between:
//   type    NAME  FORM  DISPATCH  struct|class|with-data  USED_TYPE...
//   method  Type:Method  TOKEN  FORM  LINES  virtual|instance|static|abstract  USED_TYPE...
//   call    direct|virtual|constrained|address|delegate  Type:Method        of the method before it
// FORM, DISPATCH and LINES are hashes: see AssemblyContents. The assembly's own attributes count as a type's.
using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Text;

namespace JitgateHost;

internal static class Outline
{
    // Nothing for a file that is not plain IL.
    public static void Write(TextWriter output, string path, string sourceRoot)
    {
        if (!AssemblyContents.IsPlainIl(path)) return;
        using var contents = new AssemblyContents(path, isExact: true);
        using var source = new SourceLines(path, sourceRoot, isJustBuilt: false);
        foreach (Definition definition in contents.Read())
        {
            string form = $"{Fnv.Of(definition.Key + definition.Text):x}";
            if (definition is MethodContents method)
            {
                output.WriteLine($"method\t{MethodFacts.OneLine(method.Name)}\t{method.Token:x}\t{form}\t{source.HashOfStatements(method.Token):x}\t{KindOf(method.Attributes)}{UsedTypes(method)}");
                foreach (string call in CallsOf(method)) output.WriteLine("call\t" + call);
            }
            else if (!definition.Key.Contains("::"))
            {
                var type = definition as TypeContents;
                string kind = type switch { { HasUnnamedData: true } => "with-data", { IsValueType: true } => "struct", _ => "class" };
                output.WriteLine($"type\t{MethodFacts.OneLine(definition.Key)}\t{form}\t{Fnv.Of(type?.Dispatch ?? ""):x}\t{kind}{UsedTypes(definition)}");
            }
        }
    }

    private static string KindOf(MethodAttributes attributes)
    {
        if (attributes.HasFlag(MethodAttributes.Abstract)) return "abstract";
        if (attributes.HasFlag(MethodAttributes.Virtual)) return "virtual";
        return attributes.HasFlag(MethodAttributes.Static) ? "static" : "instance";
    }

    // A field stands for nothing that its type does not.
    private static string UsedTypes(Definition definition)
    {
        var text = new StringBuilder();
        foreach (string key in definition.Uses)
            if (!key.Contains("::")) text.Append('\t').Append(MethodFacts.OneLine(key));
        return text.ToString();
    }

    // An instruction reads `callvirt Ns.Type`1[Int32]::Name`0(Int32)Void`.
    private static HashSet<string> CallsOf(MethodContents method)
    {
        var calls = new HashSet<string>();
        bool isConstrained = false;
        foreach ((_, string instruction) in method.Instructions)
        {
            int operand = instruction.IndexOf(' ') + 1, member = instruction.IndexOf("::", StringComparison.Ordinal);
            string code = instruction[..Math.Max(operand - 1, 0)];
            if (code is "call" or "newobj" or "jmp" or "callvirt" or "ldftn" or "ldvirtftn")
            {
                string type = instruction[operand..member].Split('[')[0];
                string name = instruction[(member + 2)..instruction.IndexOf('`', member)];
                string kind = code switch { _ when isConstrained => "constrained", "callvirt" => "virtual", "ldftn" or "ldvirtftn" => "address", _ => "direct" };
                calls.Add($"{kind}\t{MethodFacts.OneLine($"{type}:{name}")}");
                if (name == "Invoke" || MentionsDelegate(instruction[member..])) calls.Add("delegate\t");
            }
            isConstrained = code == "constrained." || (isConstrained && code == "tail.");
        }
        return calls;
    }

    private static bool MentionsDelegate(string signature) =>
        Array.Exists(["System.Action`", "System.Func`", "System.Predicate`", "System.Comparison`", "System.Converter`"], kind => signature.Contains(kind, StringComparison.Ordinal));
}
