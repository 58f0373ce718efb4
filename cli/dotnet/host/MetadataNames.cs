// Spells out what a token stands for, alike in the assembly that defines it and in one that refers to it.
using System;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace JitgateHost;

// Exact names keep their ordinals, and a field mentions its type.
internal sealed class MetadataNames(MetadataReader metadata, bool isExact) : ISignatureTypeProvider<string, object?>
{
    // In <Run>b__7_0, <Run>d__7, <>c__DisplayClass7_0, <>9__7_0, <>o__7 and <Run>g__Local|7_0, the 7 is the place of Run
    // in its class, and changes when a member is added above it.
    private static readonly string[] BeforeOrdinal = [">b__", ">d__", "__DisplayClass", ">9__", ">o__", ">c__", "|"];

    // Gets the types and fields that are named.
    public HashSet<string> Mentioned { get; set; } = [];

    public string OfToken(int token)
    {
        const int StringTable = 0x70;
        return token >>> 24 == StringTable ? metadata.GetUserString(MetadataTokens.UserStringHandle(token)) : Of(MetadataTokens.EntityHandle(token));
    }

    public string Of(EntityHandle handle)
    {
        switch (handle.Kind)
        {
            case HandleKind when handle.IsNil:
                return "";
            case HandleKind.TypeDefinition or HandleKind.TypeReference:
                return Mention(WithoutOrdinal(AsWritten(handle)));
            case HandleKind.TypeSpecification:
                return metadata.GetTypeSpecification((TypeSpecificationHandle)handle).DecodeSignature(this, null);
            case HandleKind.FieldDefinition:
                FieldDefinition field = metadata.GetFieldDefinition((FieldDefinitionHandle)handle);
                if (isExact) field.DecodeSignature(this, null);
                return FieldName(field.GetDeclaringType(), field.Name);
            case HandleKind.MethodDefinition:
                MethodDefinition method = metadata.GetMethodDefinition((MethodDefinitionHandle)handle);
                return MemberName(method.GetDeclaringType(), method.Name) + GetFunctionPointerType(method.DecodeSignature(this, null));
            case HandleKind.MemberReference:
                MemberReference member = metadata.GetMemberReference((MemberReferenceHandle)handle);
                if (member.GetKind() == MemberReferenceKind.Method)
                    return MemberName(member.Parent, member.Name) + GetFunctionPointerType(member.DecodeMethodSignature(this, null));
                if (isExact) member.DecodeFieldSignature(this, null);
                return FieldName(member.Parent, member.Name);
            case HandleKind.MethodSpecification:
                MethodSpecification generic = metadata.GetMethodSpecification((MethodSpecificationHandle)handle);
                return GetGenericInstantiation(Of(generic.Method), generic.DecodeSignature(this, null));
            case HandleKind.StandaloneSignature:
                StandaloneSignature signature = metadata.GetStandaloneSignature((StandaloneSignatureHandle)handle);
                return signature.GetKind() == StandaloneSignatureKind.Method
                    ? GetFunctionPointerType(signature.DecodeMethodSignature(this, null))
                    : string.Join(',', signature.DecodeLocalSignature(this, null));
            default:
                return handle.Kind.ToString();
        }
    }

    // Ns.Outer`1+Nested
    public string AsWritten(EntityHandle type)
    {
        if (type.Kind == HandleKind.TypeDefinition)
        {
            TypeDefinition definition = metadata.GetTypeDefinition((TypeDefinitionHandle)type);
            return TypeName(definition.GetDeclaringType(), definition.Namespace, definition.Name);
        }
        TypeReference reference = metadata.GetTypeReference((TypeReferenceHandle)type);
        return TypeName(reference.ResolutionScope.Kind == HandleKind.TypeReference ? reference.ResolutionScope : default, reference.Namespace, reference.Name);
    }

    public bool HoldsValueType(FieldDefinitionHandle field)
    {
        BlobReader signature = metadata.GetBlobReader(metadata.GetFieldDefinition(field).Signature);
        signature.ReadSignatureHeader();
        byte kind = signature.ReadByte();
        if (kind == (byte)SignatureTypeCode.GenericTypeInstance) kind = signature.ReadByte();
        return kind == (byte)SignatureTypeKind.ValueType;
    }

    private string TypeName(EntityHandle outer, StringHandle space, StringHandle name)
    {
        if (!outer.IsNil) return $"{AsWritten(outer)}+{metadata.GetString(name)}";
        return metadata.GetString(space) is { Length: > 0 } prefix ? $"{prefix}.{metadata.GetString(name)}" : metadata.GetString(name);
    }

    private string MemberName(EntityHandle type, StringHandle name) => $"{Of(type)}::{WithoutOrdinal(metadata.GetString(name))}";

    // A field is defined without the type arguments that it is used with.
    private string FieldName(EntityHandle type, StringHandle name)
    {
        string full = MemberName(type, name);
        int arguments = full.IndexOf('[');
        Mention(arguments < 0 ? full : string.Concat(full.AsSpan(0, arguments), full.AsSpan(full.LastIndexOf("::", StringComparison.Ordinal))));
        return full;
    }

    private string Mention(string key)
    {
        Mentioned.Add(key);
        return key;
    }

    private string WithoutOrdinal(string name)
    {
        if (isExact || !name.Contains('<')) return name;
        foreach (string marker in BeforeOrdinal)
        {
            for (int at = 0; (at = name.IndexOf(marker, at, StringComparison.Ordinal)) >= 0;)
            {
                int end = at += marker.Length;
                while (end < name.Length && char.IsAsciiDigit(name[end])) end++;
                // A lambda in a closure's class has only its own number.
                if (marker is not (">b__" or "|") || (end < name.Length && name[end] == '_')) name = name.Remove(at, end - at);
            }
        }
        return name;
    }

    public string GetTypeFromDefinition(MetadataReader reader, TypeDefinitionHandle handle, byte rawTypeKind) => Of(handle);
    public string GetTypeFromReference(MetadataReader reader, TypeReferenceHandle handle, byte rawTypeKind) => Of(handle);
    public string GetTypeFromSpecification(MetadataReader reader, object? genericContext, TypeSpecificationHandle handle, byte rawTypeKind) => Of(handle);
    public string GetPrimitiveType(PrimitiveTypeCode typeCode) => typeCode.ToString();
    public string GetSZArrayType(string elementType) => elementType + "[]";
    public string GetArrayType(string elementType, ArrayShape shape) => $"{elementType}[{shape.Rank}]";
    public string GetByReferenceType(string elementType) => elementType + "&";
    public string GetPointerType(string elementType) => elementType + "*";
    public string GetPinnedType(string elementType) => elementType + " pinned";
    public string GetModifiedType(string modifier, string unmodifiedType, bool isRequired) => $"{unmodifiedType} {modifier}";
    public string GetGenericTypeParameter(object? genericContext, int index) => $"!{index}";
    public string GetGenericMethodParameter(object? genericContext, int index) => $"!!{index}";
    public string GetGenericInstantiation(string genericType, ImmutableArray<string> typeArguments) => $"{genericType}[{string.Join(',', typeArguments)}]";
    public string GetFunctionPointerType(MethodSignature<string> signature) =>
        $"`{signature.GenericParameterCount}({string.Join(',', signature.ParameterTypes)}){signature.ReturnType}";
}
