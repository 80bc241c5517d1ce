#!/bin/sh
# Prints the C source of the table in embedded.h, for the files named as arguments.
set -eu
echo '#include "clgantt/base/embedded.h"'
echo 'const struct embedded_file embedded_files[] = {'
for file; do
	printf '{"%s", (const char *)(const unsigned char[]){\n' "$file"
	od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
	echo '0}},'
done
echo '{0, 0}};'
