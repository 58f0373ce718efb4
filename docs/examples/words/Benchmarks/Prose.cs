using BenchmarkDotNet.Attributes;
using BenchmarkDotNet.Running;
using Example;

BenchmarkRunner.Run<Prose>(args: args);

public class Prose
{
    private readonly string text = string.Concat(Enumerable.Repeat("one word, and then another ", 40));

    [Benchmark]
    public int CountWords() => Words.Count(text);

    [Benchmark]
    public int CountCommas() => text.AsSpan().Count(',');
}
