// Which method of the source each compiled one came from. The JIT prints all pointer types alike, and the compiler
// numbers lambdas and state machines by where their methods stand in the file, so names cannot tell overloads apart.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

namespace JitgateHost;

internal sealed class SourceMethods
{
    // By metadata token, for the methods that have namesakes in their type, and all that was made of those.
    private readonly Dictionary<int, string> signatures = new();

    public SourceMethods(List<Type> definitions)
    {
        foreach (Type type in definitions)
        {
            var counts = new Dictionary<string, int>();
            var methods = new List<MethodBase>(type.GetConstructors(Discovery.Declared));
            methods.AddRange(type.GetMethods(Discovery.Declared));
            foreach (MethodBase method in methods) counts[method.Name] = counts.GetValueOrDefault(method.Name) + 1;
            foreach (MethodBase method in methods)
            {
                if (counts[method.Name] < 2) continue;
                try { Claim(method, method.ToString()!); }
                catch (SystemException) { /* A type that it names cannot be loaded, so it will not compile either. */ }
            }
        }
    }

    // Empty where the name is enough.
    public string OverloadOf(int token) => signatures.GetValueOrDefault(token, "");

    private void Claim(MethodBase method, string signature)
    {
        if (!signatures.TryAdd(method.MetadataToken, signature)) return;
        foreach (CustomAttributeData attribute in method.GetCustomAttributesData())
        {
            if (!attribute.AttributeType.IsSubclassOf(typeof(StateMachineAttribute)) || attribute.ConstructorArguments[0].Value is not Type machine) continue;
            foreach (MethodInfo step in machine.GetMethods(Discovery.Declared)) Claim(step, signature);
            foreach (ConstructorInfo constructor in machine.GetConstructors(Discovery.Declared)) Claim(constructor, signature);
        }
        byte[] il = IlReader.Bytes(method);
        foreach ((OpCode code, int offset) in IlReader.Instructions(il))
        {
            if (code.OperandType == OperandType.InlineMethod && IlReader.Resolve(method, il, offset) is MethodBase callee &&
                callee.Module == method.Module && callee.Name.StartsWith('<'))
                Claim(callee, signature);
        }
    }
}
