#compdef whittle

if compset -P '--(disable|remarks)='; then
  compadd -- ${(f)"$(whittle --list-passes | sed 's/ .*//')"}
elif [[ $PREFIX == -* && $words[2] != (link|validate|check|sil) ]]; then
  local -a flags=(${(f)"$(whittle --list-flags | sed -E 's/^([^ =[]+).*  /\1:/')"})
  _describe flag flags
else
  (( CURRENT == 2 )) && compadd pipeline link validate check sil
  _files
fi
