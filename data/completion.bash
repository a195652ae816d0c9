# shellcheck shell=bash
# Completion for omptlog and tlogview. Commands and options are read from their --help.

_omptlog_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur")
}

# Completes an option, its value or a trace. The arguments are the command that has the --help.
_omptlog_arguments() {
    local help value=
    help=$("$@" --help 2>/dev/null)
    [[ $prev == -* && $help =~ \ \ (-.,\ )?$prev(,\ --[a-z-]+)?[\ =]([^ ]+) ]] &&
        value=${BASH_REMATCH[3]}

    case $value in
    *\|*) _omptlog_offer "${value//|/ }" ;;
    FORMAT) _omptlog_offer 'perfetto otf2 sqlite csv' ;;
    PARTS) _omptlog_offer 'spread first last' ;;
    FILE | PATH | OUT) _filedir ;;
    ?*) ;;
    *)
        if [[ $cur == -* ]]; then
            _omptlog_offer "$(sed -En 's/^ +(-., )?(--[a-z0-9-]+).*/\2/p' <<<"$help")"
        else
            _filedir '@(tlog|log)'
        fi
        ;;
    esac
}

# Prints the index of the word that names the program of `omptlog run`, if that has been reached.
_omptlog_program_index() {
    local i help
    help=$("$1" run --help 2>/dev/null)
    for ((i = 2; i <= COMP_CWORD; i++)); do
        case ${COMP_WORDS[i]} in
        --) ((i == COMP_CWORD)) || echo $((i + 1)) && return ;;
        -*)
            [[ ${COMP_WORDS[i + 1]-} == = ]] && ((i += 2)) && continue
            [[ $help =~ \ \ (-.,\ )?${COMP_WORDS[i]}(,\ --[a-z-]+)?\ [^\ ] ]] && ((i++))
            ;;
        *) echo "$i" && return ;;
        esac
    done
}

_omptlog() {
    # shellcheck disable=SC2034 # _init_completion sets them all
    local cur prev words cword split program=
    _init_completion -s || return

    [[ ${words[1]} == run ]] && program=$(_omptlog_program_index "$1")
    if [[ $program ]]; then
        _command_offset "$program"
    elif ((cword == 1)) || [[ ${words[1]} == help ]]; then
        _omptlog_offer "--help --version $("$1" --help 2>/dev/null |
            sed -En '/^Commands:/,/^$/s/^  ([a-z]+).*/\1/p')"
    else
        _omptlog_arguments "$1" "${words[1]}"
    fi
}

_tlogview() {
    # shellcheck disable=SC2034 # _init_completion sets them all
    local cur prev words cword split
    _init_completion -s && _omptlog_arguments "$1"
}

complete -F _omptlog omptlog
complete -F _tlogview tlogview
