// Makes a type that implements some interfaces, for a generic that only its callers in other assemblies can close.
// Each method returns a static field: that is cheap, and the JIT cannot fold away the code around it.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.Loader;

namespace JitgateHost;

internal sealed class StandIns(Assembly library)
{
    private readonly Dictionary<string, Type?> made = new();
    private ModuleBuilder? module;

    // Null if a constraint is a base class.
    public Type? For(Type parameter, Type[] constraints, Dictionary<Type, Type> chosen, bool isClass)
    {
        if (constraints.Length == 0 || !Array.TrueForAll(constraints, constraint => constraint.IsInterface)) return null;
        string name = (isClass ? "StandInClass" : "StandIn") + Spell(constraints, chosen);
        if (made.TryGetValue(name, out Type? known)) return known;
        try
        {
            module ??= NewModule();
            TypeBuilder type = module.DefineType(name, TypeAttributes.Public | TypeAttributes.Sealed, isClass ? typeof(object) : typeof(ValueType));
            var implemented = new HashSet<string>();
            foreach (Type constraint in constraints) Implement(type, constraint, new(chosen) { [parameter] = type }, implemented);
            return made[name] = type.CreateType();
        }
        catch (SystemException) { return made[name] = null; }
    }

    private static string Spell(Type[] types, Dictionary<Type, Type> chosen)
    {
        string text = "";
        foreach (Type written in types)
        {
            Type type = chosen.TryGetValue(written, out Type? argument) ? argument : written;
            text += "_" + (type.IsGenericParameter ? "Self" : type.Name.Split('`')[0].Replace("[]", "Array"));
            if (type.IsGenericType) text += Spell(type.GetGenericArguments(), chosen);
        }
        return text;
    }

    // The runtime knows this attribute by its name alone, and it lets the stand-in implement an internal interface.
    private ModuleBuilder NewModule()
    {
        using AssemblyLoadContext.ContextualReflectionScope scope = AssemblyLoadContext.EnterContextualReflection(library);
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("StandIns"), AssemblyBuilderAccess.Run);
        ModuleBuilder builder = assembly.DefineDynamicModule("StandIns");
        TypeBuilder attribute = builder.DefineType("System.Runtime.CompilerServices.IgnoresAccessChecksToAttribute", TypeAttributes.Public, typeof(Attribute));
        attribute.DefineConstructor(MethodAttributes.Public, CallingConventions.Standard, [typeof(string)]).GetILGenerator().Emit(OpCodes.Ret);
        assembly.SetCustomAttribute(new CustomAttributeBuilder(attribute.CreateType().GetConstructors()[0], [library.GetName().Name]));
        return builder;
    }

    private static Type Close(Type type, Dictionary<Type, Type> arguments) =>
        GenericCloser.Substitute(type, arguments) ?? throw new NotSupportedException();

    // An interface that mentions the stand-in cannot be reflected on yet, so its definition is read.
    private static void Implement(TypeBuilder type, Type contract, Dictionary<Type, Type> chosen, HashSet<string> implemented)
    {
        if (!implemented.Add(contract.Namespace + Spell([contract], chosen))) return;
        Type closed = Close(contract, chosen);
        Type definition = contract.IsGenericType ? contract.GetGenericTypeDefinition() : contract;
        var arguments = new Dictionary<Type, Type>();
        for (int i = 0; i < definition.GetGenericArguments().Length; i++) arguments[definition.GetGenericArguments()[i]] = closed.GetGenericArguments()[i];
        type.AddInterfaceImplementation(closed);
        bool isLoaded = closed.GetType() == definition.GetType();
        foreach (MethodInfo method in Array.FindAll(definition.GetMethods(Discovery.Declared), method => method.IsAbstract))
        {
            MethodInfo declared = isLoaded ? (MethodInfo)closed.GetMemberWithSameMetadataDefinitionAs(method) : TypeBuilder.GetMethod(closed, method);
            type.DefineMethodOverride(Define(type, method, arguments, $"{method.Name}_{implemented.Count}_{method.MetadataToken}"), declared);
        }
        foreach (Type inherited in definition.GetInterfaces()) Implement(type, inherited, arguments, implemented);
    }

    private static Dictionary<Type, Type> WithOwnParameters(MethodBuilder body, Type[] originals, Dictionary<Type, Type> ofType)
    {
        GenericTypeParameterBuilder[] copies = body.DefineGenericParameters(Array.ConvertAll(originals, original => original.Name));
        var arguments = new Dictionary<Type, Type>(ofType);
        for (int i = 0; i < copies.Length; i++) arguments[originals[i]] = copies[i];
        for (int i = 0; i < copies.Length; i++)
        {
            copies[i].SetGenericParameterAttributes(originals[i].GenericParameterAttributes);
            copies[i].SetInterfaceConstraints(Array.ConvertAll(originals[i].GetGenericParameterConstraints(), constraint => Close(constraint, arguments)));
        }
        return arguments;
    }

    private static MethodBuilder Define(TypeBuilder type, MethodInfo method, Dictionary<Type, Type> arguments, string name)
    {
        ParameterInfo[] parameters = method.GetParameters();
        MethodAttributes kind = method.IsStatic ? MethodAttributes.Static : MethodAttributes.Virtual | MethodAttributes.Final | MethodAttributes.NewSlot;
        MethodBuilder body = type.DefineMethod(name, MethodAttributes.Public | kind);
        if (method.IsGenericMethod) arguments = WithOwnParameters(body, method.GetGenericArguments(), arguments);
        body.SetSignature(Close(method.ReturnType, arguments), method.ReturnParameter.GetRequiredCustomModifiers(), null,
            Array.ConvertAll(parameters, parameter => Close(parameter.ParameterType, arguments)),
            Array.ConvertAll(parameters, parameter => parameter.GetRequiredCustomModifiers()), null);
        ILGenerator il = body.GetILGenerator();
        Type result = method.ReturnType.IsByRef ? method.ReturnType.GetElementType()! : method.ReturnType;
        // No field can have these types.
        if (result.IsByRefLike || (method.IsGenericMethod && result.ContainsGenericParameters)) il.Emit(OpCodes.Ldloc, il.DeclareLocal(body.ReturnType));
        else if (result != typeof(void))
            il.Emit(method.ReturnType.IsByRef ? OpCodes.Ldsflda : OpCodes.Ldsfld, type.DefineField(name, Close(result, arguments), FieldAttributes.Public | FieldAttributes.Static));
        il.Emit(OpCodes.Ret);
        return body;
    }
}
