# The command knows its own words. Where it offers none, files are completed.
_irlens() {
  mapfile -t COMPREPLY < <("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _irlens irlens
