// In what two builds of an assembly differ, apart from versions and source lines. One line for each method, type, field or
// constant that was added, removed or changed: the pair's number, a tab, and a hash of its name and both its forms.
using System;
using System.Collections.Generic;
using System.IO;
using System.Security.Cryptography;
using System.Text;

namespace JitgateHost;

internal static class Edits
{
    // `paths` has a base and a diff for each pair.
    public static void Write(TextWriter output, string[] paths)
    {
        for (int pair = 0; 2 * pair + 1 < paths.Length; pair++)
        {
            Dictionary<string, string> before = Forms(paths[2 * pair]), after = Forms(paths[2 * pair + 1]);
            foreach (string key in new HashSet<string>([.. before.Keys, .. after.Keys]))
            {
                string? old = before.GetValueOrDefault(key), now = after.GetValueOrDefault(key);
                if (old != now) output.WriteLine($"{pair}\t{HashOf(Encoding.UTF8.GetBytes($"{key}\n{old}\n{now}"))}");
            }
        }
    }

    private static string HashOf(byte[] bytes) => Convert.ToHexString(SHA256.HashData(bytes));

    // Lambdas of one method can share a key.
    private static Dictionary<string, string> Forms(string path)
    {
        if (!AssemblyContents.IsPlainIl(path)) return new() { [""] = HashOf(File.ReadAllBytes(path)) };
        var forms = new Dictionary<string, string>();
        using var contents = new AssemblyContents(path);
        foreach (Definition definition in contents.Read()) forms[definition.Key] = forms.GetValueOrDefault(definition.Key) + definition.Text;
        foreach ((string key, (_, string value)) in contents.ReadConstants()) forms["constant " + key] = value;
        return forms;
    }
}
