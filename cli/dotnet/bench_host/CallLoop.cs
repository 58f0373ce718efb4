// Emits `for (; calls > 0; calls--) Await(method(arguments))`. The call goes through a function pointer, so the JIT can
// neither inline nor remove it, and a result of any type, a span or a ref too, can simply be dropped.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Reflection;
using System.Reflection.Emit;
using System.Threading.Tasks;

namespace JitgateBench;

internal static class CallLoop
{
    // cli/sample tells by the name what is timed, and what is only a setup or a cleanup.
    public static Action<long> Of(string name, MethodInfo method, object? instance, object?[] arguments)
    {
        ParameterInfo[] parameters = method.GetParameters();
        if (parameters.Length != arguments.Length)
            throw new ArgumentException($"{method.Name} has {parameters.Length} parameters, but is given {arguments.Length} arguments");
        // The pointer is data too: from a constant, the JIT would make a direct call.
        var inputs = new List<object?>();
        var loop = new DynamicMethod(name, null, [typeof(object[]), typeof(long)], typeof(CallLoop).Module, skipVisibility: true);
        ILGenerator il = loop.GetILGenerator();

        LocalBuilder Hold(object? value, Type type)
        {
            MethodInfo? conversion = ImplicitConversion(value, type);
            inputs.Add(conversion == null ? Converted(value, type) : value);
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Ldc_I4, inputs.Count - 1);
            il.Emit(OpCodes.Ldelem_Ref);
            il.Emit(OpCodes.Unbox_Any, conversion?.GetParameters()[0].ParameterType ?? type);
            if (conversion != null) il.Emit(OpCodes.Call, conversion);
            LocalBuilder local = il.DeclareLocal(type);
            il.Emit(OpCodes.Stloc, local);
            return local;
        }

        Type[] types = Array.ConvertAll(parameters, parameter => parameter.ParameterType);
        var loads = new List<(OpCode Code, LocalBuilder Local)>();
        if (!method.IsStatic) loads.Add((OpCodes.Ldloc, Hold(instance, typeof(object))));
        for (int i = 0; i < types.Length; i++)
            loads.Add(types[i].IsByRef ? (OpCodes.Ldloca, Hold(arguments[i], types[i].GetElementType()!)) : (OpCodes.Ldloc, Hold(arguments[i], types[i])));
        loads.Add((OpCodes.Ldloc, Hold(method.MethodHandle.GetFunctionPointer(), typeof(nint))));

        Label top = il.DefineLabel();
        il.MarkLabel(top);
        foreach ((OpCode code, LocalBuilder local) in loads) il.Emit(code, local);
        il.EmitCalli(OpCodes.Calli, method.CallingConvention, method.ReturnType, types, null);
        if (AwaiterOf(method.ReturnType) is MethodInfo wait) il.Emit(OpCodes.Call, wait);
        else if (method.ReturnType != typeof(void)) il.Emit(OpCodes.Pop);
        il.Emit(OpCodes.Ldarg_1);
        il.Emit(OpCodes.Ldc_I8, 1L);
        il.Emit(OpCodes.Sub);
        il.Emit(OpCodes.Dup);
        il.Emit(OpCodes.Starg_S, (byte)1);
        il.Emit(OpCodes.Brtrue, top);
        il.Emit(OpCodes.Ret);
        return loop.CreateDelegate<Action<long>>(inputs.ToArray());
    }

    // BenchmarkDotNet writes a value into C# source, where `1` will do for a long.
    public static object? Converted(object? value, Type type)
    {
        type = Nullable.GetUnderlyingType(type) ?? type;
        if (value == null || type.IsInstanceOfType(value)) return value;
        if (type.IsEnum) return Enum.ToObject(type, value);
        if (ImplicitConversion(value, type) is MethodInfo conversion) return conversion.Invoke(null, [value]);
        return Convert.ChangeType(value, type, CultureInfo.InvariantCulture);
    }

    // Such as from an array or a string to a span.
    private static MethodInfo? ImplicitConversion(object? value, Type type)
    {
        if (value == null ? !type.IsByRefLike : type.IsInstanceOfType(value)) return null;
        foreach (Type owner in new[] { type, value?.GetType() ?? type })
        {
            foreach (MethodInfo method in owner.GetMethods(BindingFlags.Public | BindingFlags.Static))
            {
                if (method.Name != "op_Implicit" || method.ReturnType != type) continue;
                Type from = method.GetParameters()[0].ParameterType;
                if (value == null ? !from.IsValueType : from.IsInstanceOfType(value)) return method;
            }
        }
        return null;
    }

    private static MethodInfo? AwaiterOf(Type result)
    {
        static MethodInfo Named(string name) => typeof(CallLoop).GetMethod(name, BindingFlags.NonPublic | BindingFlags.Static)!;
        if (result.IsAssignableTo(typeof(Task))) return Named(nameof(AwaitTask));
        if (result == typeof(ValueTask)) return Named(nameof(AwaitValueTask));
        bool isValueTaskWithResult = result.IsGenericType && result.GetGenericTypeDefinition() == typeof(ValueTask<>);
        return isValueTaskWithResult ? Named(nameof(AwaitValueTaskWithResult)).MakeGenericMethod(result.GetGenericArguments()) : null;
    }

    private static void AwaitTask(Task task) => task.GetAwaiter().GetResult();

    // Only a finished ValueTask may be asked for its result.
    private static void AwaitValueTask(ValueTask task)
    {
        if (task.IsCompleted) task.GetAwaiter().GetResult();
        else AwaitTask(task.AsTask());
    }

    private static void AwaitValueTaskWithResult<T>(ValueTask<T> task)
    {
        if (task.IsCompleted) task.GetAwaiter().GetResult();
        else AwaitTask(task.AsTask());
    }
}
