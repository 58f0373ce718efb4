// An assembly's methods, types and static fields in a form that is equal in two builds unless they behave differently:
// tokens are spelled out, and the numbers that the compiler gives to lambdas and state machines are left out.
using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Security.Cryptography;
using System.Text;

namespace JitgateHost;

// `Uses` holds the keys of the types, static fields and assembly whose change is also a change of this.
internal record Definition(string Key, string Text, HashSet<string> Uses);

// `Dispatch` is the part of the text that decides which method a virtual call reaches, and which casts succeed.
internal sealed record TypeContents(string Key, string Text, HashSet<string> Uses, string Dispatch, bool IsValueType, bool HasUnnamedData) : Definition(Key, Text, Uses);

// `Name` is Type:Method, as the JIT spells it without type arguments.
internal sealed record MethodContents(string Key, string Text, HashSet<string> Uses, string Name, int Token, int IlSize, List<(int Offset, string Text)> Instructions, MethodAttributes Attributes)
    : Definition(Key, Text, Uses);

internal sealed class AssemblyContents : IDisposable
{
    // Those that the runtime acts on.
    private static readonly HashSet<string> TellingAttributes =
    [
        "System.Diagnostics.DebuggableAttribute", "System.Runtime.CompilerServices.DisableRuntimeMarshallingAttribute",
        "System.Runtime.CompilerServices.InlineArrayAttribute", "System.ThreadStaticAttribute",
        "System.Runtime.InteropServices.SuppressGCTransitionAttribute",
    ];

    // Any other attribute may be read by reflection, as a serializer's are. Those of these namespaces are for tools.
    private static readonly string[] NamespacesOfTools =
        ["System.Runtime.", "System.Diagnostics.", "System.Reflection.", "System.CodeDom.", "System.Obsolete", "Microsoft.CodeAnalysis.", "BenchmarkDotNet."];

    private readonly PEReader image;
    private readonly MetadataReader metadata;
    private readonly MetadataNames names;
    private readonly bool isExact;

    // Exact forms are equal only if the JIT's listing can be: they keep the ordinals, and all that a member declares.
    public AssemblyContents(string path, bool isExact = false)
    {
        this.isExact = isExact;
        image = new PEReader(File.OpenRead(path));
        metadata = image.GetMetadataReader();
        names = new MetadataNames(metadata, isExact);
    }

    public void Dispose() => image.Dispose();

    // False for native code and for precompiled code, neither of which the JIT lists when it is entered.
    public static bool IsPlainIl(string path)
    {
        try
        {
            using var file = new PEReader(File.OpenRead(path));
            return file.HasMetadata && file.GetMetadataReader().IsAssembly && file.PEHeaders.CorHeader!.ManagedNativeHeaderDirectory.Size == 0;
        }
        catch (BadImageFormatException) { return false; }
    }

    public bool RefersTo(HashSet<string> assemblies)
    {
        foreach (AssemblyReferenceHandle reference in metadata.AssemblyReferences)
            if (assemblies.Contains(metadata.GetString(metadata.GetAssemblyReference(reference).Name))) return true;
        return false;
    }

    public List<Definition> Read()
    {
        AssemblyDefinition assembly = metadata.GetAssemblyDefinition();
        string assemblyKey = "assembly " + metadata.GetString(assembly.Name);
        List<Definition> definitions = [new(assemblyKey, Attributes(assembly.GetCustomAttributes(), all: false) + Resources(), [])];
        foreach (TypeDefinitionHandle handle in metadata.TypeDefinitions)
        {
            TypeDefinition type = metadata.GetTypeDefinition(handle);
            string key = names.Of(handle);
            definitions.Add(ReadType(key, type));
            foreach (FieldDefinitionHandle field in type.GetFields())
                if (IsStatic(field)) definitions.Add(new(names.Of(field), FieldText(field), []));
            foreach (MethodDefinitionHandle method in type.GetMethods())
                definitions.Add(ReadMethod(method, names.AsWritten(handle), [assemblyKey, key]));
        }
        return definitions;
    }

    // What the compiler copies into the code that uses it: constants, enums' members and parameters' defaults.
    // By the key of what has it, with the name that a caller's source has for that.
    public Dictionary<string, (string Name, string Value)> ReadConstants()
    {
        string ValueOf(ConstantHandle constant) => Convert.ToHexString(metadata.GetBlobBytes(metadata.GetConstant(constant).Value));
        var constants = new Dictionary<string, (string, string)>();
        foreach (FieldDefinitionHandle handle in metadata.FieldDefinitions)
        {
            FieldDefinition field = metadata.GetFieldDefinition(handle);
            if (!field.GetDefaultValue().IsNil && (field.Attributes & FieldAttributes.FieldAccessMask) != FieldAttributes.Private)
                constants[names.Of(handle)] = (metadata.GetString(field.Name), ValueOf(field.GetDefaultValue()));
        }
        foreach (MethodDefinitionHandle handle in metadata.MethodDefinitions)
        {
            MethodDefinition method = metadata.GetMethodDefinition(handle);
            StringHandle name = method.Attributes.HasFlag(MethodAttributes.RTSpecialName) ? metadata.GetTypeDefinition(method.GetDeclaringType()).Name : method.Name;
            foreach (ParameterHandle each in method.GetParameters())
            {
                Parameter parameter = metadata.GetParameter(each);
                if (!parameter.GetDefaultValue().IsNil)
                    constants[$"{names.Of(handle)} {parameter.SequenceNumber}"] = (metadata.GetString(name).Split('`')[0], ValueOf(parameter.GetDefaultValue()));
            }
        }
        return constants;
    }

    private bool IsStatic(FieldDefinitionHandle field) => metadata.GetFieldDefinition(field).Attributes.HasFlag(FieldAttributes.Static);

    // Its layout, and the methods that run without being named in a call.
    private TypeContents ReadType(string key, TypeDefinition type)
    {
        var uses = new HashSet<string>();
        names.Mentioned = uses;
        var text = new StringBuilder().AppendJoin(' ', type.Attributes & ~TypeAttributes.VisibilityMask, type.GetLayout().Size,
            type.GetLayout().PackingSize, names.Of(type.BaseType), Attributes(type.GetCustomAttributes()));
        bool hasUnnamedData = false;
        foreach (FieldDefinitionHandle field in type.GetFields())
        {
            // The compiler for C# names constant data after its hash, in a type of its own.
            hasUnnamedData |= metadata.GetFieldDefinition(field).GetRelativeVirtualAddress() != 0 && !key.StartsWith("<PrivateImplementationDetails>", StringComparison.Ordinal);
            if (IsStatic(field) && !isExact) continue;
            // Only a struct's layout becomes part of this one.
            names.Mentioned = names.HoldsValueType(field) ? uses : [];
            text.Append('\n').Append(FieldText(field));
        }
        names.Mentioned = [];
        foreach (PropertyDefinitionHandle handle in type.GetProperties())
        {
            PropertyDefinition property = metadata.GetPropertyDefinition(handle);
            if (Attributes(property.GetCustomAttributes()) is { Length: > 0 } attributes) text.Append('\n').AppendJoin(' ', metadata.GetString(property.Name), attributes);
        }
        string baseType = names.Of(type.BaseType);
        var dispatch = new StringBuilder().AppendJoin(' ', type.Attributes & (TypeAttributes.Sealed | TypeAttributes.Abstract), baseType);
        foreach (InterfaceImplementationHandle implemented in type.GetInterfaceImplementations())
            dispatch.Append('\n').Append(names.Of(metadata.GetInterfaceImplementation(implemented).Interface));
        foreach (MethodImplementationHandle handle in type.GetMethodImplementations())
            dispatch.Append('\n').AppendJoin(' ', names.Of(metadata.GetMethodImplementation(handle).MethodDeclaration), names.Of(metadata.GetMethodImplementation(handle).MethodBody));
        foreach (MethodDefinitionHandle method in type.GetMethods())
        {
            MethodAttributes attributes = metadata.GetMethodDefinition(method).Attributes;
            bool isStaticConstructor = attributes.HasFlag(MethodAttributes.RTSpecialName | MethodAttributes.Static);
            if (attributes.HasFlag(MethodAttributes.Virtual) || isStaticConstructor) (isStaticConstructor ? text : dispatch).Append('\n').AppendJoin(' ', names.Of(method), attributes);
        }
        if (isExact) text.Append(Constraints(type.GetGenericParameters()));
        return new TypeContents(key, text.Append(dispatch).ToString(), uses, dispatch.ToString(), baseType == "System.ValueType", hasUnnamedData);
    }

    private string Constraints(GenericParameterHandleCollection parameters)
    {
        var text = new StringBuilder();
        foreach (GenericParameterHandle handle in parameters)
        {
            GenericParameter parameter = metadata.GetGenericParameter(handle);
            text.Append('\n').Append((int)parameter.Attributes);
            foreach (GenericParameterConstraintHandle constraint in parameter.GetConstraints())
                text.Append(' ').Append(names.Of(metadata.GetGenericParameterConstraint(constraint).Type));
        }
        return text.ToString();
    }

    // What a P/Invoke's stub is made from, too.
    private string Declaration(MethodDefinition method)
    {
        var text = new StringBuilder().AppendJoin(' ', (int)method.Attributes, (int)method.GetImport().Attributes, Constraints(method.GetGenericParameters()));
        foreach (ParameterHandle handle in method.GetParameters())
        {
            Parameter parameter = metadata.GetParameter(handle);
            text.AppendJoin(' ', "", (int)parameter.Attributes, Convert.ToHexString(metadata.GetBlobBytes(parameter.GetMarshallingDescriptor())));
        }
        return text.ToString();
    }

    private string FieldText(FieldDefinitionHandle handle)
    {
        FieldDefinition field = metadata.GetFieldDefinition(handle);
        // The compiler names constant data after its hash, so the name stands for the bytes.
        return $"{names.Of(handle)} {field.DecodeSignature(names, null)} {field.GetOffset()} {field.Attributes & ~FieldAttributes.FieldAccessMask} {Attributes(field.GetCustomAttributes())}";
    }

    private MethodContents ReadMethod(MethodDefinitionHandle handle, string typeName, HashSet<string> uses)
    {
        names.Mentioned = uses;
        MethodDefinition method = metadata.GetMethodDefinition(handle);
        string key = names.Of(handle);
        var text = new StringBuilder().AppendJoin(' ', method.ImplAttributes, Attributes(method.GetCustomAttributes()));
        if (isExact) text.Append(Declaration(method));
        var instructions = new List<(int, string)>();
        byte[] il = [];
        if (method.RelativeVirtualAddress != 0)
        {
            MethodBodyBlock body = image.GetMethodBody(method.RelativeVirtualAddress);
            text.AppendJoin(' ', "", body.LocalVariablesInitialized, names.Of(body.LocalSignature));
            foreach (ExceptionRegion region in body.ExceptionRegions)
                text.AppendJoin(' ', "", region.Kind, region.TryOffset, region.TryLength, region.HandlerOffset, region.HandlerLength, region.FilterOffset, names.Of(region.CatchType));
            il = body.GetILBytes()!;
        }
        var codes = new List<(OpCode Code, int Offset)>(IlReader.Instructions(il));
        for (int i = 0; i < codes.Count; i++)
        {
            (OpCode code, int operand) = codes[i];
            int end = i + 1 < codes.Count ? codes[i + 1].Offset - codes[i + 1].Code.Size : il.Length;
            string operandText = IlReader.HasToken(code) ? names.OfToken(BitConverter.ToInt32(il, operand)) : Convert.ToHexString(il, operand, end - operand);
            text.Append('\n').Append(code.Name).Append(' ').Append(operandText);
            // An edit moves the targets of the branches before it, which are not where the edit is.
            bool isBranch = code.FlowControl is FlowControl.Branch or FlowControl.Cond_Branch;
            instructions.Add((operand - code.Size, isBranch ? code.Name!.Replace(".s", "") : $"{code.Name} {operandText}"));
        }
        names.Mentioned = [];
        return new MethodContents(key, text.ToString(), uses, $"{typeName}:{metadata.GetString(method.Name)}", MetadataTokens.GetToken(handle), il.Length, instructions, method.Attributes);
    }

    private string Attributes(CustomAttributeHandleCollection attributes) => Attributes(attributes, all: isExact);

    private string Attributes(CustomAttributeHandleCollection attributes, bool all)
    {
        var text = new StringBuilder();
        foreach (CustomAttributeHandle handle in attributes)
        {
            CustomAttribute attribute = metadata.GetCustomAttribute(handle);
            string constructor = names.Of(attribute.Constructor);
            string type = constructor.Split("::")[0];
            bool isForTools = Array.Exists(NamespacesOfTools, space => type.StartsWith(space, StringComparison.Ordinal));
            if (all || !isForTools || TellingAttributes.Contains(type) || type.StartsWith("System.Runtime.Serialization.", StringComparison.Ordinal))
                text.Append(constructor).Append(Convert.ToHexString(metadata.GetBlobBytes(attribute.Value)));
        }
        return text.ToString();
    }

    private string Resources()
    {
        DirectoryEntry resources = image.PEHeaders.CorHeader!.ResourcesDirectory;
        if (resources.Size == 0) return "";
        return Convert.ToHexString(SHA256.HashData(image.GetSectionData(resources.RelativeVirtualAddress).GetContent(0, resources.Size).AsSpan()));
    }
}
