using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;

namespace JitgateHost;

internal static class IlReader
{
    private static readonly Dictionary<int, OperandType> OperandTypes = new();

    static IlReader()
    {
        foreach (FieldInfo field in typeof(OpCodes).GetFields())
            if (field.GetValue(null) is OpCode code) OperandTypes[(ushort)code.Value] = code.OperandType;
    }

    // Empty where a local's type cannot be loaded; compiling the method then reports that.
    public static byte[] Bytes(MethodBase method)
    {
        try { return method.GetMethodBody()?.GetILAsByteArray() ?? Array.Empty<byte>(); }
        catch (SystemException) { return Array.Empty<byte>(); }
    }

    // Where the metadata tokens are, and their kinds.
    public static IEnumerable<(int Offset, OperandType Type)> Tokens(byte[] il)
    {
        for (int at = 0; at < il.Length;)
        {
            int code = il[at++];
            if (code == 0xFE) code = code << 8 | il[at++];
            if (!OperandTypes.TryGetValue(code, out OperandType type)) yield break;
            if (type is OperandType.InlineMethod or OperandType.InlineField or OperandType.InlineType or
                OperandType.InlineTok or OperandType.InlineString or OperandType.InlineSig) yield return (at, type);
            at += type switch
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

    public static MemberInfo? Resolve(MethodBase method, byte[] il, int offset, OperandType type)
    {
        if (type is OperandType.InlineString or OperandType.InlineSig) return null;
        try
        {
            return method.Module.ResolveMember(BitConverter.ToInt32(il, offset), method.DeclaringType!.GetGenericArguments(),
                                               method.IsGenericMethod ? method.GetGenericArguments() : null);
        }
        catch (SystemException) { return null; }
    }

    public static IEnumerable<MemberInfo> Members(MethodBase method)
    {
        byte[] il = Bytes(method);
        foreach ((int offset, OperandType type) in Tokens(il))
            if (Resolve(method, il, offset, type) is MemberInfo member) yield return member;
    }
}
