# cmake -D INPUT=FILE -D OUTPUT=FILE -P embed.cmake: a file's bytes, as the body of a C array.
file(READ ${INPUT} digits HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes ${digits})
file(WRITE ${OUTPUT} "${bytes}\n")
