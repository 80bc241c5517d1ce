#!/bin/sh
# Checks the layout that docs/architecture.md describes. The argument is a finished build's folder.
set -eu
build=$1

# From the top down. A folder may include only itself and those after it.
layers='cli ui ui/views ui/demo ui/common source check report chart try watch device formats
analysis trace config base'
files=$(find src include -name '*.[ch]' | sort)

upward_includes() {
	# shellcheck disable=SC2086 # a list of files
	awk -v layers="$layers" '
		function folder(path) {
			sub("^(src|include/clgantt|clgantt)/", "", path)
			sub("/?[^/]*$", "", path)
			if (path !~ "^ui/")
				sub("/.*", "", path)
			return path == "" ? "cli" : path
		}
		BEGIN { for (i = split(layers, names); i; i--) depth[names[i]] = i }
		FNR == 1 && !(folder(FILENAME) in depth) { print FILENAME ": its folder is in no layer" }
		/^#include "/ {
			split($0, parts, "\"")
			if (depth[folder(parts[2])] < depth[folder(FILENAME)])
				print FILENAME ":" FNR ": " parts[2] " is in a higher layer"
		}' $files
}

shared_names() {
	echo "$files" | sed 's,.*/,,' | sort | uniq -d | sed 's/$/: two files have this name/'
}

missing_openers() {
	for file in $files; do
		head -n 1 "$file" | grep -q '^/\*' || echo "$file:1: say in a comment what its job is"
	done
}

# tsort complains of each circle among the objects that use one another's symbols.
circles() {
	echo "$files" | sed -n "s,\(.*\)\.c$,$build/\1.o,p" | xargs nm -A -P -g | awk '
		$3 == "U" { uses[$1 " " $2] = 1; next }
		{ home[$2] = $1 }
		END {
			for (use in uses)
				if (split(use, parts) && parts[2] in home)
					print parts[1], home[parts[2]]
		}' | { tsort >/dev/null || true; } 2>&1
}

faults=$(upward_includes; shared_names; missing_openers; circles)
[ -z "$faults" ] || {
	echo "$faults" >&2
	exit 1
}
