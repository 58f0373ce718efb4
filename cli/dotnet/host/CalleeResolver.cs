// Finds the method that the JIT means by a name. The name has no assembly and spells several types alike, so each
// overload is spelled the JIT's way and compared.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.Loader;

namespace JitgateHost;

internal sealed class CalleeResolver
{
    private const string AnyReferenceType = "System.__Canon";

    private static readonly int Runtime = Environment.Version.Major;

    // Of those that .NET 8 or 9 spell alike, the more common type argument comes first.
    private static readonly Type[] Primitives =
    {
        typeof(byte), typeof(sbyte), typeof(short), typeof(char), typeof(ushort), typeof(int), typeof(uint),
        typeof(long), typeof(ulong), typeof(nint), typeof(nuint), typeof(float), typeof(double), typeof(bool),
    };

    private readonly AssemblyLoadContext project;

    public CalleeResolver(Assembly assembly) => project = AssemblyLoadContext.GetLoadContext(assembly)!;

    public MethodBase? Resolve(JitName name, Assembly near)
    {
        foreach (Assembly assembly in SearchOrder(near))
        {
            if (Declared(assembly, name.Type) is not Type type || FindOverload(type, name) is not MethodBase definition) continue;
            try { return Instantiate(definition, name, near, secondChoice: false); }
            catch (ArgumentException) { return Instantiate(definition, name, near, secondChoice: true); }
        }
        return null;
    }

    // Many assemblies have their own copy of an internal type, such as ValueStringBuilder. Whatever the JIT names is loaded.
    private List<Assembly> SearchOrder(Assembly near)
    {
        var assemblies = new List<Assembly> { near, typeof(object).Assembly };
        Assembly[] loaded = AppDomain.CurrentDomain.GetAssemblies();
        foreach (Assembly assembly in loaded)
            if (AssemblyLoadContext.GetLoadContext(assembly) == project) assemblies.Add(assembly);
        assemblies.AddRange(loaded);
        return assemblies;
    }

    private static Type? Declared(Assembly assembly, string name)
    {
        try { return assembly.GetType(name); }
        catch (SystemException) { return null; }
    }

    private static MethodBase? FindOverload(Type type, JitName name)
    {
        if (type.GetGenericArguments().Length != name.TypeArguments.Length) return null;
        foreach (MemberInfo member in type.GetMember(name.Method, MemberTypes.Method | MemberTypes.Constructor, Discovery.Declared))
        {
            var method = (MethodBase)member;
            int arity = method.IsGenericMethod ? method.GetGenericArguments().Length : 0;
            if (arity == name.MethodArguments.Length && Signature(method, name) == name.Signature) return method;
        }
        return null;
    }

    private static string Signature(MethodBase method, JitName name)
    {
        var parameters = new List<string>();
        foreach (ParameterInfo parameter in method.GetParameters()) parameters.Add(Spell(parameter.ParameterType, name));
        string result = method is MethodInfo info && info.ReturnType != typeof(void) ? ":" + Spell(info.ReturnType, name) : "";
        return "(" + string.Join(',', parameters.ToArray()) + ")" + result + (method.IsStatic ? "" : ":this");
    }

    private static string Spell(Type type, JitName name)
    {
        if (type.IsGenericParameter)
            return (type.IsGenericMethodParameter ? name.MethodArguments : name.TypeArguments)[type.GenericParameterPosition];
        if (type.IsByRef) return "byref";
        if (type.IsPointer || type.IsFunctionPointer) return Runtime >= 10 ? "ptr" : SpellPrimitive(typeof(nuint));
        if (type.IsArray) return Spell(type.GetElementType()!, name) + "[" + new string(',', type.GetArrayRank() - 1) + "]";
        if (type.IsEnum) return SpellPrimitive(type.GetEnumUnderlyingType());
        if (type.IsPrimitive) return SpellPrimitive(type);
        if (!type.IsGenericType) return type.FullName!;
        Type[] arguments = type.GetGenericArguments();
        var spelled = new string[arguments.Length];
        for (int i = 0; i < arguments.Length; i++) spelled[i] = Spell(arguments[i], name);
        // An instantiation with one shared argument is shared in all its reference types.
        bool isShared = string.Concat(spelled).Contains(AnyReferenceType);
        for (int i = 0; i < arguments.Length; i++)
            if (isShared && !arguments[i].IsValueType && !arguments[i].IsGenericParameter) spelled[i] = AnyReferenceType;
        return type.GetGenericTypeDefinition().FullName + "[" + string.Join(',', spelled) + "]";
    }

    private static string SpellPrimitive(Type type) => Type.GetTypeCode(type) switch
    {
        TypeCode.Boolean => Runtime == 9 ? "ubyte" : "bool",
        TypeCode.SByte => Runtime >= 10 ? "sbyte" : "byte",
        TypeCode.Byte => Runtime >= 10 ? "byte" : "ubyte",
        TypeCode.Char => Runtime >= 10 ? "char" : "ushort",
        TypeCode.Int16 => "short",
        TypeCode.UInt16 => "ushort",
        TypeCode.Int32 => "int",
        TypeCode.UInt32 => "uint",
        TypeCode.Int64 => "long",
        TypeCode.UInt64 => "ulong",
        TypeCode.Single => "float",
        TypeCode.Double => "double",
        _ => (Runtime >= 10 ? "n" : "") + (type == typeof(nuint) ? "u" : "") + (Runtime >= 10 || IntPtr.Size == 4 ? "int" : "long"),
    };

    // Throws ArgumentException if the arguments do not meet the constraints.
    private MethodBase Instantiate(MethodBase method, JitName name, Assembly near, bool secondChoice)
    {
        if (name.TypeArguments.Length > 0)
        {
            Type type = method.DeclaringType!.MakeGenericType(ReadTypes(name.TypeArguments, near, secondChoice));
            method = (MethodBase)type.GetMemberWithSameMetadataDefinitionAs(method);
        }
        if (name.MethodArguments.Length == 0) return method;
        return ((MethodInfo)method).MakeGenericMethod(ReadTypes(name.MethodArguments, near, secondChoice));
    }

    private Type[] ReadTypes(string[] names, Assembly near, bool secondChoice)
    {
        var types = new Type[names.Length];
        for (int i = 0; i < names.Length; i++) types[i] = ReadType(names[i], near, secondChoice);
        return types;
    }

    private Type ReadType(string text, Assembly near, bool secondChoice)
    {
        // A string meets the usual constraints that object does not: IEquatable<T> and IComparable<T>.
        if (text == AnyReferenceType || text.EndsWith("[]", StringComparison.Ordinal)) return secondChoice ? typeof(string) : typeof(object);
        Type? primitive = null;
        foreach (Type candidate in Primitives)
            if (SpellPrimitive(candidate) == text && (primitive == null || secondChoice)) primitive = candidate;
        if (primitive != null) return primitive;

        string name = JitName.Split(text, out string[] arguments);
        foreach (Assembly assembly in SearchOrder(near))
        {
            if (Declared(assembly, name) is Type type)
                return arguments.Length == 0 ? type : type.MakeGenericType(ReadTypes(arguments, near, secondChoice));
        }
        throw new TypeLoadException(text);
    }
}
