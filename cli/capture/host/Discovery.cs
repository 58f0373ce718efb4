// Finds the methods to compile: all plain ones, generic ones for each primitive type, and whatever their IL then
// reaches. Kernels are often private generics over a struct that only their callers name.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;

namespace JitgateHost;

internal sealed class Discovery
{
    public const BindingFlags Declared = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance |
                                         BindingFlags.Static | BindingFlags.DeclaredOnly;

    // A generic that calls itself with a larger type would never end.
    private const int MostTypeNodes = 12;

    private static readonly Type[] Arguments =
    {
        typeof(byte), typeof(sbyte), typeof(short), typeof(ushort), typeof(char), typeof(int), typeof(uint),
        typeof(long), typeof(ulong), typeof(nint), typeof(nuint), typeof(float), typeof(double), typeof(bool),
        typeof(object),
    };

    private readonly Assembly assembly;
    private readonly HashSet<Type> seenTypes = new();
    private readonly HashSet<(IntPtr, Type?)> seenMethods = new();

    // As declared: generic types are open here, and closed in Types.
    public List<Type> Definitions { get; } = new();
    public List<Type> Types { get; } = new();
    public List<MethodBase> Methods { get; } = new();
    public List<string> Problems { get; } = new();
    public long IlBytes { get; }

    public Discovery(Assembly assembly)
    {
        this.assembly = assembly;
        foreach (Type? type in LoadTypes())
        {
            if (type == null) continue;
            Definitions.Add(type);
            if (!type.IsGenericTypeDefinition) AddType(type);
            else Instantiate(type.GetGenericArguments().Length, arguments => AddType(type.MakeGenericType(arguments)));
        }
        for (int done = 0; done < Methods.Count; done++)
        {
            byte[] il = IlReader.Bytes(Methods[done]);
            IlBytes += il.Length;
            foreach ((OpCode code, int offset) in IlReader.Instructions(il))
            {
                if (!IlReader.NamesMember(code) || IlReader.Resolve(Methods[done], il, offset) is not MemberInfo member) continue;
                if (member is MethodBase callee) AddMethod(callee);
                AddType(member as Type ?? member.DeclaringType);
            }
        }
    }

    private Type?[] LoadTypes()
    {
        try { return assembly.GetTypes(); }
        catch (ReflectionTypeLoadException error)
        {
            Problems.Add($"{error.LoaderExceptions.Length} types could not be loaded, and are not compared: {error.LoaderExceptions[0]?.Message}");
            return error.Types;
        }
    }

    private static void Instantiate(int count, Action<Type[]> add)
    {
        foreach (Type argument in Arguments)
        {
            var arguments = new Type[count];
            Array.Fill(arguments, argument);
            try { add(arguments); }
            catch (Exception error) when (error is ArgumentException or TypeLoadException or BadImageFormatException)
            {
                // The type does not meet the constraints.
            }
        }
    }

    private static int Nodes(Type[] types)
    {
        int nodes = 0;
        foreach (Type type in types)
            nodes += 1 + Nodes(type.HasElementType ? new[] { type.GetElementType()! } : type.GenericTypeArguments);
        return nodes;
    }

    private void AddType(Type? type)
    {
        if (type == null || type.Assembly != assembly || type.ContainsGenericParameters || type.HasElementType) return;
        if (Nodes(type.GenericTypeArguments) > MostTypeNodes || !seenTypes.Add(type)) return;
        Types.Add(type);
        foreach (ConstructorInfo constructor in type.GetConstructors(Declared)) AddMethod(constructor);
        foreach (MethodInfo method in type.GetMethods(Declared))
        {
            if (!method.IsGenericMethodDefinition) AddMethod(method);
            else Instantiate(method.GetGenericArguments().Length, arguments => AddMethod(method.MakeGenericMethod(arguments)));
        }
    }

    private void AddMethod(MethodBase method)
    {
        if (method.DeclaringType is not Type type || type.Assembly != assembly || method.ContainsGenericParameters) return;
        const MethodImplAttributes WithoutIl = MethodImplAttributes.InternalCall | MethodImplAttributes.Runtime;
        if (method.IsAbstract || (method.MethodImplementationFlags & WithoutIl) != 0) return;
        if ((method.Attributes & MethodAttributes.PinvokeImpl) != 0 || type.HasElementType) return;
        Type[] arguments = method.IsGenericMethod ? method.GetGenericArguments() : Type.EmptyTypes;
        if (Nodes(arguments) + Nodes(type.GenericTypeArguments) > MostTypeNodes) return;
        if (seenMethods.Add((method.MethodHandle.Value, type))) Methods.Add(method);
    }
}
