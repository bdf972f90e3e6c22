set -e
. ./cart.sh
[ "$(total 250 4)" = 1000 ]
