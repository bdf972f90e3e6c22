set -e
. ./cart.sh
[ "$(total 250 4)" = 1000 ]
[ "$(discounted 1000 20)" = 800 ]
