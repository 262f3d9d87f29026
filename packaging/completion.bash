# shellcheck shell=bash
# Completion for cleat. It asks the program's own --help, so it knows each command and option.
# Where it has nothing to offer, bash completes a file's name.

_cleat() {
    local program=${1/#\~\//$HOME/} word=$2 words='' i
    COMPREPLY=()
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        # What follows is another program's command line.
        ((i + 1 == COMP_CWORD)) && mapfile -t COMPREPLY < <(compgen -c -- "$word")
        return 0
    done
    if ((COMP_CWORD == 1)) || [[ $COMP_CWORD == 2 && $3 == help ]]; then
        words=$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p')
        words+=" --help --version"
    elif [[ $word == -* ]]; then
        words=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -n 's/^  \(-[A-Za-z], \)\?\(--\?[A-Za-z][a-z-]*\).*/\2/p')
        words+=" --help"
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _cleat cleat
