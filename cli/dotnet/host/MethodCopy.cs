// The JIT never sees a method that has ReadyToRun code, so its IL is copied into a dynamic method, which is compiled
// but never run.
using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

namespace JitgateHost;

internal static class MethodCopy
{
    // ECMA-335 II.25.4.5: a section of exception clauses in the fat format.
    private const int FatExceptionSection = 0x41;
    private const int SectionHeaderSize = 4;
    private const int ClauseSize = 24;

    // Collecting one would start work on the finalizer thread, and two threads that compile write into each other's listing.
    private static readonly List<DynamicMethod> Kept = new();

    // The public way is to make a delegate, which needs a delegate type for each signature.
    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = "GetMethodDescriptor")]
    private static extern RuntimeMethodHandle HandleOf(DynamicMethod method);

    public static void CompileEmpty(string name)
    {
        var method = new DynamicMethod(name, null, null, typeof(object).Module);
        method.GetILGenerator().Emit(OpCodes.Ret);
        Compile(method);
    }

    // False if the IL cannot be copied. Throws if the runtime rejects the copy.
    public static bool Compile(MethodBase original, string name)
    {
        if (original.GetMethodBody() is not MethodBody body || (original.CallingConvention & CallingConventions.VarArgs) != 0) return false;
        Type result = original is MethodInfo info ? Expressible(info.ReturnType) : typeof(void);
        var copy = new DynamicMethod(name, result, Parameters(original), original.Module, skipVisibility: true) { InitLocals = body.InitLocals };
        DynamicILInfo scope = copy.GetDynamicILInfo();
        if (Code(original, body.GetILAsByteArray()!, scope) is not byte[] code) return false;
        scope.SetCode(code, body.MaxStackSize);
        scope.SetLocalSignature(Locals(body));
        if (body.ExceptionHandlingClauses.Count > 0) scope.SetExceptions(Clauses(body.ExceptionHandlingClauses, scope));
        Compile(copy);
        return true;
    }

    private static void Compile(DynamicMethod method)
    {
        Kept.Add(method);
        RuntimeHelpers.PrepareMethod(HandleOf(method));
    }

    // A dynamic method's signature cannot hold a function pointer.
    private static Type Expressible(Type type)
    {
        Type element = type;
        while (element.IsPointer || element.IsByRef) element = element.GetElementType()!;
        return !element.IsFunctionPointer ? type : type.IsByRef ? typeof(nint).MakeByRefType() : typeof(nint);
    }

    private static Type[] Parameters(MethodBase method)
    {
        var types = new List<Type>();
        Type owner = method.DeclaringType!;
        if (!method.IsStatic) types.Add(owner.IsValueType ? owner.MakeByRefType() : owner);
        foreach (ParameterInfo parameter in method.GetParameters()) types.Add(Expressible(parameter.ParameterType));
        return types.ToArray();
    }

    private static byte[] Locals(MethodBody body)
    {
        SignatureHelper signature = SignatureHelper.GetLocalVarSigHelper();
        foreach (LocalVariableInfo local in body.LocalVariables) signature.AddArgument(Expressible(local.LocalType), local.IsPinned);
        return signature.GetSignature();
    }

    private static byte[]? Code(MethodBase method, byte[] il, DynamicILInfo scope)
    {
        var code = (byte[])il.Clone();
        foreach ((OpCode instruction, int offset) in IlReader.Instructions(il))
        {
            if (!IlReader.HasToken(instruction)) continue;
            // The signature of a `calli` has tokens of its own module inside.
            if (instruction.OperandType == OperandType.InlineSig) return null;
            int token = instruction.OperandType == OperandType.InlineString
                ? scope.GetTokenFor(method.Module.ResolveString(BitConverter.ToInt32(il, offset)))
                : TokenFor(IlReader.Resolve(method, il, offset), scope);
            if (token == 0) return null;
            BitConverter.GetBytes(token).CopyTo(code, offset);
        }
        return code;
    }

    private static int TokenFor(MemberInfo? member, DynamicILInfo scope) => member switch
    {
        Type type => scope.GetTokenFor(type.TypeHandle),
        FieldInfo { DeclaringType: Type owner } field => scope.GetTokenFor(field.FieldHandle, owner.TypeHandle),
        MethodBase { DeclaringType: Type owner } method when (method.CallingConvention & CallingConventions.VarArgs) == 0 =>
            scope.GetTokenFor(method.MethodHandle, owner.TypeHandle),
        _ => 0,
    };

    private static byte[] Clauses(IList<ExceptionHandlingClause> clauses, DynamicILInfo scope)
    {
        var section = new MemoryStream();
        var writer = new BinaryWriter(section);
        writer.Write(FatExceptionSection | (SectionHeaderSize + clauses.Count * ClauseSize) << 8);
        foreach (ExceptionHandlingClause clause in clauses)
        {
            writer.Write((int)clause.Flags);
            writer.Write(clause.TryOffset);
            writer.Write(clause.TryLength);
            writer.Write(clause.HandlerOffset);
            writer.Write(clause.HandlerLength);
            writer.Write(clause.Flags switch
            {
                ExceptionHandlingClauseOptions.Clause => scope.GetTokenFor(clause.CatchType!.TypeHandle),
                ExceptionHandlingClauseOptions.Filter => clause.FilterOffset,
                _ => 0,
            });
        }
        return section.ToArray();
    }
}
