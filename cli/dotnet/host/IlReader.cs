using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;

namespace JitgateHost;

internal static class IlReader
{
    private const int TwoBytePrefix = 0xFE;

    // The one-byte codes, then the two-byte codes by their second byte.
    private static readonly OpCode[] Codes = new OpCode[512];

    static IlReader()
    {
        foreach (FieldInfo field in typeof(OpCodes).GetFields())
            if (field.GetValue(null) is OpCode code) Codes[(code.Size - 1) * 256 + (byte)code.Value] = code;
    }

    // Empty where a local's type cannot be loaded; compiling the method then reports that.
    public static byte[] Bytes(MethodBase method)
    {
        try { return method.GetMethodBody()?.GetILAsByteArray() ?? Array.Empty<byte>(); }
        catch (SystemException) { return Array.Empty<byte>(); }
    }

    // Each instruction, and where its operand is.
    public static IEnumerable<(OpCode Code, int Offset)> Instructions(byte[] il)
    {
        for (int at = 0; at < il.Length;)
        {
            int first = il[at++];
            OpCode code = Codes[first == TwoBytePrefix ? 256 + il[at++] : first];
            if (code.Size == 0) yield break;
            yield return (code, at);
            at += code.OperandType switch
            {
                OperandType.InlineNone => 0,
                OperandType.ShortInlineBrTarget or OperandType.ShortInlineI or OperandType.ShortInlineVar => 1,
                OperandType.InlineVar => 2,
                OperandType.InlineI8 or OperandType.InlineR => 8,
                OperandType.InlineSwitch => 4 + 4 * BitConverter.ToInt32(il, at),
                _ => 4,
            };
        }
    }

    public static bool NamesMember(OpCode code) =>
        code.OperandType is OperandType.InlineMethod or OperandType.InlineField or OperandType.InlineType or OperandType.InlineTok;

    public static bool HasToken(OpCode code) => NamesMember(code) || code.OperandType is OperandType.InlineString or OperandType.InlineSig;

    // A method with a loop does not count: a worker that runs for ever has no `ret` either.
    public static bool AlwaysThrows(byte[] il)
    {
        foreach ((OpCode code, int offset) in Instructions(il))
        {
            if (code == OpCodes.Ret || code == OpCodes.Jmp) return false;
            if (code.OperandType == OperandType.ShortInlineBrTarget && (sbyte)il[offset] < 0) return false;
            if (code.OperandType == OperandType.InlineBrTarget && BitConverter.ToInt32(il, offset) < 0) return false;
        }
        return il.Length > 0;
    }

    public static MemberInfo? Resolve(MethodBase method, byte[] il, int offset)
    {
        try
        {
            return method.Module.ResolveMember(BitConverter.ToInt32(il, offset), method.DeclaringType!.GetGenericArguments(),
                                               method.IsGenericMethod ? method.GetGenericArguments() : null);
        }
        catch (SystemException) { return null; }
    }
}
