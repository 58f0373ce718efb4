# Writes the bytes of the file INPUT to OUTPUT, as C++ numbers with commas between them.
file(READ "${INPUT}" digits HEX)
string(REGEX REPLACE "(..)" "0x\\1," numbers "${digits}")
file(WRITE "${OUTPUT}" "${numbers}\n")
