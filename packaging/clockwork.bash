# Completion for clockwork(1). It asks the program, so it knows whatever that version does.
# shellcheck shell=bash

_clockwork_words() {
    local program=$1 current=$2 previous=$3 command=${COMP_WORDS[1]}
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        "$program" --help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p'
    elif [[ $current == -* ]]; then
        "$program" "$command" --help 2>/dev/null | sed -n 's/^  \(--[a-z0-9-]*\).*/\1/p'
    else
        case $previous in
        call) "$program" schema openrpc | sed -n '/"x-notifications": \[/q
            s/^      "name": "\(.*\)",$/\1/p' ;;
        schema) echo brain scenario config level openrpc ;;
        --format) if [[ $command == level ]]; then echo json svg; else echo dot mermaid; fi ;;
        --log-level) echo error warn info debug trace ;;
        esac
    fi
}

_clockwork() {
    mapfile -t COMPREPLY < <(compgen -W "$(_clockwork_words "${1/#\~/$HOME}" "$2" "$3")" -- "$2")
}

# Where it offers nothing, the shell offers files.
complete -o default -F _clockwork clockwork
