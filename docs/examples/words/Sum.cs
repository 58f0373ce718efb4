using BenchmarkDotNet.Attributes;

public class Sum
{
    private readonly int[] values = Enumerable.Range(0, 4096).ToArray();

    [Benchmark]
    public int OfArray() => values.Sum();
}
