namespace Example;

public static class Words
{
    public static int Count(ReadOnlySpan<char> text)
    {
        int words = 0;
        bool wasSeparator = true;
        foreach (char letter in text)
        {
            bool isSeparator = letter is ' ' or ',';
            if (wasSeparator && !isSeparator) words++;
            wasSeparator = isSeparator;
        }
        return words;
    }
}
