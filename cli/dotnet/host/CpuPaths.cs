// Which code this runtime makes, and which of an assembly's code depends on the CPU.
using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.Arm;
using System.Runtime.Intrinsics.X86;

namespace JitgateHost;

internal static class CpuPaths
{
    private const string Intrinsics = "System.Runtime.Intrinsics.";

    // The header of the JIT's listing does not show the vector width.
    public static string InstructionSet()
    {
        string name = Avx512F.IsSupported ? "AVX-512" : Avx2.IsSupported ? "AVX2" : Sse2.IsSupported ? "SSE" : "NEON";
        int bits = Vector512.IsHardwareAccelerated ? 512 : Vector256.IsHardwareAccelerated ? 256 : Vector128.IsHardwareAccelerated ? 128 : 0;
        return bits == 0 ? "no vectors" : $"{name} with {bits}-bit vectors";
    }

    // Some CPUs have AVX-512, but slow down on its full width, and the runtime then does not use that.
    public static string Level()
    {
        if (Avx512F.IsSupported) return Vector512.IsHardwareAccelerated ? "avx512" : "avx512-narrow";
        if (Avx2.IsSupported) return "avx2";
        if (Avx.IsSupported) return "v128";
        if (Sse2.IsSupported) return "sse";
        return AdvSimd.IsSupported ? "arm64" : "";
    }

    // The classes whose IsSupported or IsHardwareAccelerated the assembly reads, such as X86.Bmi2.X64 and Vector256.
    public static List<string> TestedBy(string assembly)
    {
        using var image = new PEReader(File.OpenRead(assembly));
        MetadataReader metadata = image.GetMetadataReader();
        var tested = new List<string>();
        foreach (MemberReferenceHandle handle in metadata.MemberReferences)
        {
            MemberReference member = metadata.GetMemberReference(handle);
            if (member.Parent.Kind != HandleKind.TypeReference || metadata.GetString(member.Name) is not ("get_IsSupported" or "get_IsHardwareAccelerated"))
                continue;
            string type = DottedName(metadata, (TypeReferenceHandle)member.Parent);
            if (type.StartsWith(Intrinsics, StringComparison.Ordinal)) tested.Add(type.Substring(Intrinsics.Length));
        }
        return tested;
    }

    // The core library's methods that have a path for x86 and, in this build, none for Arm.
    public static List<string> WrittenForX86()
    {
        using var image = new PEReader(File.OpenRead(typeof(object).Assembly.Location));
        MetadataReader metadata = image.GetMetadataReader();
        var families = new Family[metadata.MethodDefinitions.Count + 1];
        foreach (TypeDefinitionHandle type in metadata.TypeDefinitions)
        {
            Family family = FamilyOf(MethodFacts.TypeName(metadata, type));
            foreach (MethodDefinitionHandle method in metadata.GetTypeDefinition(type).GetMethods())
                families[MetadataTokens.GetRowNumber(method)] = family;
        }
        var names = new List<string>();
        foreach (MethodDefinitionHandle handle in metadata.MethodDefinitions)
        {
            MethodDefinition method = metadata.GetMethodDefinition(handle);
            if (method.RelativeVirtualAddress == 0 || families[MetadataTokens.GetRowNumber(handle)] != Family.None) continue;
            if (FamiliesCalled(image.GetMethodBody(method.RelativeVirtualAddress).GetILBytes()!, families) == Family.X86)
                names.Add($"{MethodFacts.TypeName(metadata, method.GetDeclaringType())}:{metadata.GetString(method.Name)}");
        }
        return names;
    }

    [Flags]
    private enum Family : byte { None = 0, X86 = 1, Arm = 2 }

    private static Family FamilyOf(string type)
    {
        if (type.StartsWith(Intrinsics + "X86.", StringComparison.Ordinal)) return Family.X86;
        return type.StartsWith(Intrinsics + "Arm.", StringComparison.Ordinal) ? Family.Arm : Family.None;
    }

    private static Family FamiliesCalled(byte[] il, Family[] families)
    {
        Family called = Family.None;
        foreach ((OpCode code, int offset) in IlReader.Instructions(il))
        {
            if (code != OpCodes.Call) continue;
            EntityHandle callee = MetadataTokens.EntityHandle(BitConverter.ToInt32(il, offset));
            if (callee.Kind == HandleKind.MethodDefinition) called |= families[MetadataTokens.GetRowNumber(callee)];
        }
        return called;
    }

    private static string DottedName(MetadataReader metadata, TypeReferenceHandle handle)
    {
        TypeReference type = metadata.GetTypeReference(handle);
        bool isNested = type.ResolutionScope.Kind == HandleKind.TypeReference;
        string outer = isNested ? DottedName(metadata, (TypeReferenceHandle)type.ResolutionScope) : metadata.GetString(type.Namespace);
        return $"{outer}.{metadata.GetString(type.Name)}";
    }
}
