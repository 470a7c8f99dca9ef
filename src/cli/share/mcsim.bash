# Bash completion for mcsim. Commands, flags and choices are read from the program's own help.

# The words that may follow a flag: the built-in cases, or choices such as fast|portable.
_mcsim_values() {
    local program=$1 help=$2 flag=$3
    if [[ $flag == -Q || $flag == --bench ]]; then
        "$program" --bench
    else
        awk -v flag="$flag" '/^  -/ && index("," $1 ",", "," flag ",") && $2 ~ /^\[?[a-z0-9-]+\|/ {
            gsub(/[][|]/, " ", $2); print $2 }' <<<"$help"
    fi
}

_mcsim() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 help commands words
    help=$("$program" --help 2>/dev/null) || return
    commands=$(sed -n 's/^  mcsim \([a-z][a-z]*\) .*/\1/p' <<<"$help")
    if ((COMP_CWORD > 1)) && grep -qxF -e "${COMP_WORDS[1]}" <<<"$commands"; then
        help=$("$program" "${COMP_WORDS[1]}" --help)
    fi
    if [[ $word == -* ]]; then
        words=$(awk '/^  -/ { gsub(",", " ", $1); print $1 }' <<<"$help")
    elif ((COMP_CWORD == 1)); then
        words=$commands
    else
        words=$(_mcsim_values "$program" "$help" "$previous")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

# Where nothing is offered, file names are.
complete -o default -F _mcsim mcsim
