# The flags come from the program. Where nothing matches, bash completes file names.
_whittle() {
  local word=$2 words=
  if [[ $word == -* && ! ${COMP_WORDS[1]} =~ ^(link|validate|check|sil)$ ]]; then
    words=$(whittle --list-flags | sed 's/[ =[].*//')
  elif [[ $3 == --disable || ($3 == = && ${COMP_WORDS[COMP_CWORD - 2]} =~ ^--(disable|remarks)$) ]]; then
    words=$(whittle --list-passes | sed 's/ .*//')
  elif ((COMP_CWORD == 1)) && [[ $word ]] && ! compgen -f -- "$word" >/dev/null; then
    words='pipeline link validate check sil'
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _whittle whittle
