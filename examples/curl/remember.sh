#!/bin/sh
# Remembers, recalls and erases over REST. Needs curl and jq.
set -eu

call() {
  method=$1 route=$2
  shift 2
  curl --silent --show-error --fail --request "$method" \
    --header "Authorization: Bearer $SCRUBJAY_TOKEN" \
    "${SCRUBJAY_URL:-http://127.0.0.1:7411}$route" "$@"
}

memory=$(call POST /v1/memories --data '{"content": "Kiln 4 cools for 19 hours", "tags": ["kiln"]}')
recalled=$(call POST /v1/recall --data '{"query": "how long does the kiln cool?", "limit": 3}')
printf '%s' "$recalled" | jq --raw-output '.hits[] | "\(.score)  \(.memory.content)"'
call DELETE "/v1/memories/$(printf '%s' "$memory" | jq --raw-output .id)" >/dev/null
