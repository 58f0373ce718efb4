// Who can call each method of the assembly. It reads the definitions, since Discovery never sees a generic method
// that nothing closes, and a call from there counts too.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;

namespace JitgateHost;

internal sealed class Callers
{
    private sealed class Node
    {
        public readonly List<Node> Callees = new();
        public bool IsPublic, IsSetup, IsCalled, IsAddressTaken, RunsInSetup, RunsOutsideSetup;
    }

    // By metadata token, which all instantiations share. A reference to a method of another assembly has no node.
    private readonly Dictionary<int, Node?> nodes = new();

    public Callers(List<Type> definitions)
    {
        var methods = new List<MethodBase>();
        foreach (Type type in definitions)
        {
            methods.AddRange(type.GetConstructors(Discovery.Declared));
            methods.AddRange(type.GetMethods(Discovery.Declared));
        }
        foreach (MethodBase method in methods) nodes[method.MetadataToken] = new Node { IsPublic = IsCallableFromOutside(method) };
        foreach (MethodBase method in methods) ReadCalls(method);

        foreach (MethodBase method in methods)
        {
            Node node = Find(method)!;
            if (node.IsSetup) Spread(node, outsideSetup: false);
            if (!node.IsPublic && !node.IsAddressTaken && node.IsCalled) continue;
            node.RunsOutsideSetup = true;
            if (!node.IsSetup) Spread(node, outsideSetup: true);
        }
    }

    public bool IsPublic(MethodBase method) => Find(method) is { IsPublic: true };

    public bool IsDelegateTarget(MethodBase method) => Find(method) is { IsAddressTaken: true };

    // Every chain of calls to it passes through a constructor, a ToString or a method that always throws.
    public bool IsSetupOnly(MethodBase method) => Find(method) is { RunsInSetup: true, RunsOutsideSetup: false };

    private Node? Find(MethodBase method) => nodes.TryGetValue(method.MetadataToken, out Node? node) ? node : null;

    private void ReadCalls(MethodBase method)
    {
        Node caller = Find(method)!;
        byte[] il = IlReader.Bytes(method);
        // A struct is often constructed in a hot loop.
        bool isSetupConstructor = method is ConstructorInfo && (method.IsStatic || !method.DeclaringType!.IsValueType);
        caller.IsSetup = isSetupConstructor || method.Name == nameof(ToString) || IlReader.AlwaysThrows(il);
        foreach ((OpCode code, int offset) in IlReader.Instructions(il))
        {
            if (code.OperandType is not (OperandType.InlineMethod or OperandType.InlineTok)) continue;
            int token = BitConverter.ToInt32(il, offset);
            if (!nodes.TryGetValue(token, out Node? callee))
            {
                var target = IlReader.Resolve(method, il, offset) as MethodBase;
                nodes[token] = callee = target?.Module == method.Module ? Find(target) : null;
            }
            if (callee == null) continue;
            caller.Callees.Add(callee);
            if (code.FlowControl == FlowControl.Call) callee.IsCalled = true;
            else callee.IsAddressTaken = true;
        }
    }

    // Marks what the caller reaches. It stops at a setup method, whose callees run in setup whoever called it.
    private static void Spread(Node caller, bool outsideSetup)
    {
        var reached = new List<Node> { caller };
        for (int done = 0; done < reached.Count; done++)
        {
            foreach (Node callee in reached[done].Callees)
            {
                ref bool isMarked = ref outsideSetup ? ref callee.RunsOutsideSetup : ref callee.RunsInSetup;
                if (!isMarked && !callee.IsSetup) reached.Add(callee);
                isMarked = true;
            }
        }
    }

    private static bool IsCallableFromOutside(MethodBase method) =>
        method.IsVirtual || ((method.IsPublic || method.IsFamily || method.IsFamilyOrAssembly) && IsVisible(method.DeclaringType!)) ||
        ImplementsStaticInterfaceMethod(method);

    // Type.IsVisible leaves out protected nested types.
    private static bool IsVisible(Type type) =>
        type.IsPublic || ((type.IsNestedPublic || type.IsNestedFamily || type.IsNestedFamORAssem) && IsVisible(type.DeclaringType!));

    // These are not virtual. An explicit one is named after its interface, as in `IParser.Parse`.
    private static bool ImplementsStaticInterfaceMethod(MethodBase method)
    {
        if (!method.IsStatic) return false;
        foreach (Type contract in method.DeclaringType!.GetInterfaces())
        {
            string name = method.IsPublic ? method.Name : method.Name.Substring(method.Name.LastIndexOf('.') + 1);
            if (!method.IsPublic && name == method.Name) return false;
            foreach (MemberInfo member in contract.GetMember(name, BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static))
                if (member is MethodInfo { IsVirtual: true }) return true;
        }
        return false;
    }
}
