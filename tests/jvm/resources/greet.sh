# A multilang bolt that answers each tuple with a greeting.
say() { printf '%s\nend\n' "$1"; }
hear() { read -r heard && read -r _; }

hear
say "{\"pid\": $$}"
while hear; do
    id=${heard#*\"id\":}
    case $heard in
        *__heartbeat*) say '{"command": "sync"}' ;;
        *)
            say '{"command": "emit", "tuple": ["hello"], "need_task_ids": false}'
            say "{\"command\": \"ack\", \"id\": ${id%%,*}}"
            ;;
    esac
done
