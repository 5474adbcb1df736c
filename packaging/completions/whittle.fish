complete -c whittle -n __fish_use_subcommand -a 'pipeline link validate check sil'
complete -c whittle -l disable -x -a '(whittle --list-passes | string replace -r "  +" \t)'
complete -c whittle -l remarks -f -a '(whittle --list-passes | string replace -r "  +" \t)'
complete -c whittle -n 'string match -q -- "-*" (commandline -ct)' \
    -n 'not __fish_seen_subcommand_from link validate check sil' \
    -a '(whittle --list-flags | string replace -r "([ =[].*)?  +" \t)'
