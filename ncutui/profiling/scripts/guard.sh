# Watches over one job on another host, and ends it with all that it started once ncutui lets go.
#
#     guard.sh FOLDER GRACE_SECONDS SILENCE_SECONDS sweep|keep AS_ROOT [RESERVATION...]
#
# It does what guard.py does, on a Linux that may have no Python. Its input is the lifeline: that ends on a stop or
# when the connection closes, and falls silent when the link dies. The job has an ssh session of its own, and runs
# FOLDER/job, which gives its `pid`, waits at the `gate`, leaves its `status`, and waits there again until we end.
# AS_ROOT is empty, or the quoted words that run a command as root.

role=$1

# Print those of the job's processes that are in its session, or with a second argument in one process group of it.
in_session() {
    grep -lsE "\) [^Z] [0-9]+ ${2:-[0-9]+} $1 " /proc/[0-9]*/stat | cut -d/ -f3
}

# Print a process's group and session. Its stat reads `pid (name) state parent group session ...`.
group_and_session() {
    read -r stat <"/proc/$1/stat" && set -- ${stat##*) } && echo "$3 $4"
}

# Print all that the job started. A daemon leaves the session, but keeps the variable that names the job's folder.
family() {
    { in_session "$session"; grep -lsF "NCUTUI_JOB=$folder" /proc/[0-9]*/environ | cut -d/ -f3; } | sort -u | unspared
}

unspared() {
    while read -r pid; do
        case " $spared " in *" $pid "*) ;; *) echo "$pid" ;; esac
    done
}

is_unfinished() {
    [ ! -s "$folder/status" ] && [ -d "/proc/$job" ]
}

lives() {
    is_unfinished || [ -n "$(family)" ]
}

# Print those that Ctrl-C would reach. Behind sudo they may have another group, so there it is all of them.
interruptible() {
    if [ -n "$as_root" ]; then family; else in_session "$session" "$group" | unspared; fi
}

is_in_group() {
    is_unfinished || [ -n "$(interruptible)" ]
}

# Succeed for as long as so many seconds after `began`, and pause a little.
within() {
    sleep 0.05
    [ $(($(date +%s) - began)) -le "$1" ]
}

# End the family: by an interrupt, then by SIGTERM, then by SIGKILL. Name any that survive.
end_family() {
    if is_unfinished; then
        # All of the group, as Ctrl-C would. The `ncu` on PATH is a script that passes no signal on.
        kill -INT $(interruptible)
        began=$(date +%s)
        while is_in_group && within "$grace"; do :; done
    fi
    kill -TERM $(family)
    kill -CONT $(family)
    began=$(date +%s)
    while lives && within 2; do :; done
    began=$(date +%s)
    while lives && within 2; do kill -KILL $(family); done
    left=$(family)
    [ -z "$left" ] || echo "ncutui: these processes could not be ended:" $left
}

end_as_root() {
    eval "$as_root" 'sh "$0" end "$folder" "$grace" "$job" "$group" "$session" "$spared" "$as_root"' 4>&-
}

exec 2>/dev/null
trap '' HUP PIPE

if [ "$role" = end ]; then  # We have called ourselves as root.
    folder=$2 grace=$3 job=$4 group=$5 session=$6 spared=$7 as_root=$8
    end_family
    exit
fi

folder=$1 grace=$2 silence=$3 leftovers=$4 as_root=$5
shift 5
mkfifo "$folder/gate" && exec 4<>"$folder/gate" || exit

# Each line on the lifeline renews the folder's `heard`. The reader ends with the lifeline, or at the end of this script.
heard=$(date +%s)
exec 3<&0
{
    while read -r _; do date +%s >"$folder/heard"; done
    true >"$folder/cut"
} <&3 >/dev/null 4>&- &
listener=$!

is_held() {
    [ ! -e "$folder/cut" ] || return
    read -r latest <"$folder/heard" && heard=$latest  # It may be missing yet, or empty for a moment.
    [ $(($(date +%s) - heard)) -le "$silence" ]
}

echo ncutui-ready
while is_held && [ ! -s "$folder/pid" ]; do sleep 0.02; done
if is_held; then
    read -r job <"$folder/pid"
    ids=$(group_and_session "$job")
    group=${ids% *} session=${ids#* }
    ours=$(group_and_session $$)
    # sshd gives each command a session. Behind a server that does not, the session holds others' processes too.
    [ "$session" != "${ours#* }" ] || session=none
    spared=$(echo $(in_session "$session"))  # The job's own shell, and the login shell above it.
    echo go >&4
    while is_held && is_unfinished; do sleep 0.1; done
    if is_unfinished && [ ! -e "$folder/cut" ]; then echo "ncutui: the link was silent for $silence seconds"; fi
    if is_unfinished || [ "$leftovers" = sweep ]; then
        # If sudo refuses by now, we can still end what is ours and name the rest.
        [ -n "$as_root" ] && end_as_root || end_family
    fi
fi

is_held || rm -f -- "$@"  # ncutui may not be there to do it.
read -r status <"$folder/status"
kill $listener
wait $listener
rm -rf "$folder"
echo "ncutui-status ${status:-1}"
