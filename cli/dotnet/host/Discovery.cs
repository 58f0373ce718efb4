// Finds the methods to compile, in phases. First come the plain ones and all that their IL reaches, which is what the
// library itself instantiates. Then each round closes every generic with one more representative type.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;

namespace JitgateHost;

internal sealed class Discovery
{
    public const BindingFlags Declared = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance |
                                         BindingFlags.Static | BindingFlags.DeclaredOnly;

    // The most telling first, since a large library only gets the first few.
    private static readonly Type[] Representatives =
    {
        typeof(int), typeof(object), typeof(byte), typeof(float), typeof(double), typeof(long), typeof(char),
        typeof(short), typeof(uint), typeof(ulong), typeof(ushort), typeof(sbyte), typeof(nint), typeof(nuint), typeof(bool),
    };

    private readonly Assembly assembly;
    private readonly Budget budget = new();
    private readonly HashSet<Type> seenTypes = new();
    private int followed;

    // As declared: generic types are open here.
    public List<Type> Definitions { get; } = new();
    public List<MethodBase> Methods { get; } = new();
    public List<string> Problems { get; } = new();
    public string? LoadFailure { get; }
    public long IlBytes { get; private set; }

    public Discovery(Assembly assembly, List<string> requests)
    {
        this.assembly = assembly;
        Type?[] types = TypesOf(assembly, out string? failure);
        foreach (Type? type in types)
            if (type != null) Definitions.Add(type);
        LoadFailure = failure;
        foreach (Type type in Definitions) AddType(type);
        FollowCalls();

        budget.StartRequests();
        foreach (string request in requests) AddRequested(request);
        FollowCalls();

        var closer = new GenericCloser(assembly, Definitions);
        for (int round = 0; round < Representatives.Length && budget.StartRound(round); round++)
        {
            foreach (Type type in Definitions) AddClosed(type, closer, round);
            if (round == 0) AddSpecialCases(closer);
            FollowCalls();
        }
    }

    public static Type[] MethodArguments(MethodBase method) => method.IsGenericMethod ? method.GetGenericArguments() : Type.EmptyTypes;

    public static Type?[] TypesOf(Assembly assembly, out string? failure)
    {
        failure = null;
        try { return assembly.GetTypes(); }
        catch (ReflectionTypeLoadException error)
        {
            failure = error.LoaderExceptions[0]?.Message;
            return error.Types;
        }
    }

    private void FollowCalls()
    {
        for (; followed < Methods.Count; followed++)
        {
            byte[] il = IlReader.Bytes(Methods[followed]);
            IlBytes += il.Length;
            foreach ((OpCode code, int offset) in IlReader.Instructions(il))
            {
                if (!IlReader.NamesMember(code) || IlReader.Resolve(Methods[followed], il, offset) is not MemberInfo member) continue;
                if (member is MethodBase callee) AddMethod(callee);
                AddType(member as Type ?? member.DeclaringType);
            }
        }
    }

    private void AddRequested(string text)
    {
        var request = new InstantiationRequest(text, assembly, Definitions);
        int closed = 0;
        foreach (Type type in Definitions)
        {
            if (request.Names(type)) closed += TryAdd(type, null, request.Arguments) ? 1 : 0;
            foreach (MethodInfo method in type.GetMethods(Declared))
                if (request.Names(method)) closed += TryAdd(type, method, request.Arguments) ? 1 : 0;
        }
        if (closed == 0) Problems.Add($"The policy asks for {text}, but {assembly.GetName().Name} has no such generic, or the arguments do not suit it.");
    }

    private void AddClosed(Type type, GenericCloser closer, int round)
    {
        Type[] ofType = type.GetGenericArguments();
        if (ofType.Length > 0 && closer.Close(ofType, Representatives[round], round) is Type[] arguments) TryAdd(type, null, arguments);
        foreach (MethodInfo method in type.GetMethods(Declared))
        {
            if (!method.IsGenericMethodDefinition || method.IsAbstract || !budget.HasRoomFor(method)) continue;
            Type[] parameters = [.. ofType, .. method.GetGenericArguments()];
            if (closer.Close(parameters, Representatives[round], round) is Type[] all) TryAdd(type, method, all);
        }
    }

    // `typeof(T) == typeof(Guid)` is a path that no representative takes.
    private void AddSpecialCases(GenericCloser closer)
    {
        foreach (Type type in Definitions)
        {
            foreach (MethodInfo method in Array.FindAll(type.GetMethods(Declared), method => method.ContainsGenericParameters))
            {
                var named = new List<Type>();
                byte[] il = IlReader.Bytes(method);
                foreach ((OpCode code, int offset) in IlReader.Instructions(il))
                    if (code == OpCodes.Ldtoken && IlReader.Resolve(method, il, offset) is Type mentioned) named.Add(mentioned);
                if (!named.Exists(mentioned => mentioned.IsGenericParameter)) continue;
                foreach (Type special in named.FindAll(mentioned => mentioned is { IsValueType: true, ContainsGenericParameters: false }))
                {
                    if (budget.HasRoomFor(method) && closer.Close([.. type.GetGenericArguments(), .. MethodArguments(method)], special, 0) is Type[] all)
                        TryAdd(type, method, all, withSiblings: false);
                }
            }
        }
    }

    // The type's arguments come before the method's.
    private bool TryAdd(Type definition, MethodInfo? method, Type[] arguments, bool withSiblings = true)
    {
        int ofType = definition.GetGenericArguments().Length;
        try
        {
            Type type = ofType == 0 ? definition : definition.MakeGenericType(arguments[..ofType]);
            if (withSiblings) AddType(type);
            if (method == null) return true;
            var member = (MethodInfo)type.GetMemberWithSameMetadataDefinitionAs(method);
            AddMethod(member.IsGenericMethodDefinition ? member.MakeGenericMethod(arguments[ofType..]) : member);
            return true;
        }
        catch (SystemException) { return false; }
    }

    private void AddType(Type? type)
    {
        if (type == null || type.Assembly != assembly || type.ContainsGenericParameters || type.HasElementType) return;
        if (Budget.IsTooDeep(type.GenericTypeArguments) || !seenTypes.Add(type)) return;
        foreach (ConstructorInfo constructor in type.GetConstructors(Declared)) AddMethod(constructor);
        foreach (MethodInfo method in type.GetMethods(Declared)) AddMethod(method);
    }

    private void AddMethod(MethodBase method)
    {
        if (method.DeclaringType is not Type type || type.Assembly != assembly || method.ContainsGenericParameters) return;
        const MethodImplAttributes WithoutIl = MethodImplAttributes.InternalCall | MethodImplAttributes.Runtime;
        if (method.IsAbstract || (method.MethodImplementationFlags & WithoutIl) != 0) return;
        if ((method.Attributes & MethodAttributes.PinvokeImpl) != 0 || type.HasElementType) return;
        if (budget.Admit(method)) Methods.Add(method);
    }
}
