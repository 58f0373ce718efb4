// A method's name as the JIT spells it: Ns.Type`1+Nested[type arguments]:Method[method arguments](parameters):result:this
using System.Collections.Generic;
using System.Text;

namespace JitgateHost;

// The signature is everything from the parameters on.
internal sealed record JitName(string Type, string[] TypeArguments, string Method, string[] MethodArguments, string Signature)
{
    public static JitName? Parse(string text)
    {
        int colon = text.IndexOf(':');
        int signature = text.LastIndexOf('(');
        if (colon <= 0 || signature <= colon + 1) return null;
        string type = Split(text.Substring(0, colon), out string[] typeArguments);
        string method = Split(text.Substring(colon + 1, signature - colon - 1), out string[] methodArguments);
        return new JitName(type, typeArguments, method, methodArguments, text.Substring(signature));
    }

    // The same as Parse(text).Type, without the rest of the work.
    public static string TypeOf(string text)
    {
        int end = 0;
        while (end < text.Length && text[end] is not ('[' or ':')) end++;
        return text.Substring(0, end);
    }

    // Parts `Name[A,B[C,D]]` into the name, which is returned, and its arguments.
    public static string Split(string text, out string[] arguments)
    {
        var found = new List<string>();
        int open = text.EndsWith(']') ? text.IndexOf('[') : -1;
        for (int at = open + 1, start = at; open >= 0 && at < text.Length; at++)
        {
            if (text[at] == '[') at = Closing(text, at);
            else if (text[at] is ',' or ']')
            {
                found.Add(text.Substring(start, at - start));
                start = at + 1;
            }
        }
        arguments = found.ToArray();
        return open < 0 ? text : text.Substring(0, open);
    }

    // Where the bracket at `open` closes, or the length of the text.
    public static int Closing(string text, int open)
    {
        for (int at = open, depth = 0; at < text.Length; at++)
        {
            if (text[at] == '[') depth++;
            else if (text[at] == ']' && --depth == 0) return at;
        }
        return text.Length;
    }

    // Ns.Type.Nested.Method
    public string Dotted()
    {
        var dotted = new StringBuilder();
        bool inArity = false;
        foreach (char c in Type)
        {
            inArity = c == '`' || (inArity && char.IsAsciiDigit(c));
            if (!inArity) dotted.Append(c == '+' ? '.' : c);
        }
        return dotted.Append('.').Append(Method).ToString();
    }
}
