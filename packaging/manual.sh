#!/bin/sh
# Writes the manual page of the program $1 to $2. It is made of the program's own --help, so that
# it cannot fall behind the tables of commands and options.
set -eu

# Indented lines keep their layout, and the others are filled.
as_roff() {
    # shellcheck disable=SC2016 # the backquotes are the help's
    sed -e 's/\\/\\e/g; s/-/\\-/g' -e "s/'/\\\\(aq/g" -e 's/`\([^`]*\)`/\\fB\1\\fP/g; s/^\./\\\&./' |
        awk '
            /^ / { if (!literal) print ".nf"; literal = 1; print; next }
            literal { print ".fi"; literal = 0 }
            /^$/ { print ".PP"; next }
            /^usage: / { print "\\fB" substr($0, 8) "\\fP"; next }
            { print }
            END { if (literal) print ".fi" }'
}

overview=$("$1" --help)
version=$("$1" --version)
{
    printf '.TH CLEAT 1 "" "%s" "User Commands"\n.SH NAME\n' "$version"
    printf '%s\n' "$overview" | sed -n '1s/: / \\- /p'
    echo .SH SYNOPSIS
    printf '%s\n' "$overview" | sed -n 3p | as_roff
    echo .SH DESCRIPTION
    printf '%s\n' "$overview" | sed 1,4d | as_roff
    echo .SH COMMANDS
    for command in $(printf '%s\n' "$overview" | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p'); do
        help=$("$1" "$command" --help)
        echo ".SS $command"
        printf '%s\n' "$help" | as_roff
    done
    printf '.SH SEE ALSO\nThe whole manual is in \\fIshare/doc/cleat\\fP under the same prefix.\n'
} >"$2.part"
mv "$2.part" "$2"
