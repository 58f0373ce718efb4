// Copies of assemblies with a few bytes of IL replaced, which are loaded in the place of the originals.
using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;

namespace JitgateHost;

internal sealed class PatchedAssemblies
{
    private sealed record Patch(MethodDefinitionHandle Method, int Offset, byte[] Il);

    private readonly Dictionary<string, List<Patch>> patches = new();
    private int copies;

    public bool IsEmpty => patches.Count == 0;

    public void Replace(string assembly, MethodDefinitionHandle method, int offset, byte[] il)
    {
        patches.TryAdd(assembly, []);
        patches[assembly].Add(new Patch(method, offset, il));
    }

    // The path itself where there is nothing to replace.
    public string PathFor(string assembly)
    {
        if (!patches.TryGetValue(assembly, out List<Patch>? wanted)) return assembly;
        byte[] bytes = File.ReadAllBytes(assembly);
        using (var image = new PEReader(new MemoryStream(bytes)))
        {
            foreach (Patch patch in wanted) patch.Il.CopyTo(bytes, StartOfIl(image, patch.Method) + patch.Offset);
        }
        string folder = Directory.CreateDirectory($"patched-{++copies}").FullName;
        string copy = Path.Combine(folder, Path.GetFileName(assembly));
        File.WriteAllBytes(copy, bytes);
        string symbols = Path.ChangeExtension(assembly, ".pdb");
        if (File.Exists(symbols)) File.Copy(symbols, Path.ChangeExtension(copy, ".pdb"));
        LinkNeighbours(Path.GetDirectoryName(assembly)!, folder);
        return copy;
    }

    // ECMA-335 II.25.4: a body's header is one byte, or gives its size in words.
    private static int StartOfIl(PEReader image, MethodDefinitionHandle method)
    {
        const int FormatBits = 3, TinyFormat = 2, SizeShift = 12;
        int address = image.GetMetadataReader().GetMethodDefinition(method).RelativeVirtualAddress;
        BlobReader header = image.GetSectionData(address).GetReader();
        int flags = header.ReadUInt16();
        SectionHeader section = image.PEHeaders.SectionHeaders[image.PEHeaders.GetContainingSectionIndex(address)];
        return address - section.VirtualAddress + section.PointerToRawData + ((flags & FormatBits) == TinyFormat ? 1 : 4 * (flags >> SizeShift));
    }

    // A static constructor may read a file that lies beside its assembly.
    private static void LinkNeighbours(string original, string folder)
    {
        foreach (string entry in Directory.GetFileSystemEntries(original))
        {
            string link = Path.Combine(folder, Path.GetFileName(entry));
            try
            {
                if (Directory.Exists(entry)) Directory.CreateSymbolicLink(link, entry);
                else if (!File.Exists(link)) File.CreateSymbolicLink(link, entry);
            }
            catch (Exception error) when (error is IOException or UnauthorizedAccessException) { /* Windows may forbid links. That constructor then throws, which is reported. */ }
        }
    }
}
