#!/bin/sh
# Report one run with curl alone. Any language that can make a request can do the same.
#
#   export AGENTGAUGE_TOKEN=$(agentgauge token create curl)
#   sh examples/report.sh
set -eu

: "${AGENTGAUGE_TOKEN:?Make a token with: agentgauge token create curl}"
api="${AGENTGAUGE_URL:-http://127.0.0.1:8000}/api/v1"

# call METHOD PATH BODY prints the reply, or stops the script with the server's reason.
call() {
    reply=$(curl --silent --show-error --fail-with-body --request "$1" "$api$2" \
        --header "Authorization: Bearer $AGENTGAUGE_TOKEN" \
        --header "Content-Type: application/json" --data "$3") || { echo "$reply" >&2; exit 1; }
    echo "$reply"
}

# The same as `jq .id`, for machines without jq.
id_in() {
    echo "$1" | grep -o '"id": *[0-9]*' | head -n 1 | tr -cd 0-9
}

project=$(call POST /projects '{"name": "Castle guards", "exist_ok": true}')
run=$(call POST "/projects/$(id_in "$project")/runs" \
    '{"variant": "Build 12", "parameters": {"seed": 1}, "collector": "report.sh"}')
path="/runs/$(id_in "$run")"

# A request with a key can be sent again after a timeout: the server stores it once.
call POST "$path/measurements" '{"key": "first minute", "points": [
    {"metric": "distance", "value": 12.5, "step": 1, "agent": "north guard", "unit": "m"},
    {"metric": "distance", "value": 31.0, "step": 2, "agent": "north guard", "unit": "m"},
    {"metric": "intruder caught", "value": true}
]}' >/dev/null

call POST "$path/events" '{"key": "first events", "events": [
    {"time": 4.5, "agent": "north guard", "kind": "message", "to": "south guard", "text": "Footsteps."},
    {"time": 9.0, "agent": "south guard", "kind": "stuck"}
]}' >/dev/null

# Rates need the run's length, in seconds on the same clock as its events.
call PATCH "$path" '{"state": "finished", "duration": 60}' >/dev/null
echo "Reported run $(id_in "$run") of project $(id_in "$project")."
