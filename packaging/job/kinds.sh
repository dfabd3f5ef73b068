#!/bin/sh
# Prints the ClusterRole for the cluster's own kinds, for the Job's flags and a provider's API groups:
#
#   sh kinds.sh --apply aws.upbound.io aws.m.upbound.io | kubectl apply --server-side -f -
#
# RBAC has no wildcard for custom resources alone, or for the subgroups of a group. So this names each CRD.
set -eu

usage() {
	echo "kinds.sh: $1; usage: kinds.sh [--apply] [--skip-secrets] GROUP..." >&2
	exit 2
}

apply='' secrets=yes groups=''
for argument; do
	case $argument in
	--apply) apply=yes ;;
	--skip-secrets) secrets='' ;;
	'' | -* | *[!a-z0-9.-]*) usage "\"$argument\" is neither a flag nor an API group" ;;
	*) groups="$groups $argument" ;;
	esac
done
[ -n "$groups" ] || usage "name the provider's API groups"

# The table has the names without the schemas, which can take hundreds of megabytes.
table=$(kubectl get customresourcedefinitions --no-headers)
all=$(echo "$table" | cut -d' ' -f1)
own=''
for group in $groups; do
	found=$(echo "$all" | grep "\\.$(echo "$group" | sed 's/\./\\./g')\$") ||
		usage "the cluster has no CRD in $group or its subgroups"
	own="$own $found"
done

# rules takes verbs and CRDs, and prints a rule for each API group.
rules() {
	echo "$2" | tr ' ' '\n' | grep . | sort -u | awk -v verbs="$1" '
		{ dot = index($0, "."); group = substr($0, dot + 1)
		  kinds[group] = kinds[group] (kinds[group] ? ", " : "") "\"" substr($0, 1, dot - 1) "\"" }
		END { for (group in kinds) printf "- {apiGroups: [%s], resources: [%s], verbs: [%s]}\n", group, kinds[group], verbs }
	' | sort
}

cat <<END
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: convgen-upgrade-kinds
rules:
# Any object may have an owner reference that names the old version.
$(rules list "$all")
# The provider's objects are read through each version.
$(rules get "$own")
END
if [ -n "$secrets" ]; then
	echo "# Helm releases, and connection details, which have such references."
	echo "- {apiGroups: [''], resources: [secrets], verbs: [list, get${apply:+, patch}]}"
fi
if [ -n "$apply" ]; then
	names=$(echo "$own" | tr ' ' '\n' | grep . | sort -u | paste -sd, -)
	cat <<END
# For --apply: the provider's objects, and status.storedVersions of its CRDs.
$(rules patch "$own")
- {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get],
   resourceNames: [$names]}
- {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions/status], verbs: [update],
   resourceNames: [$names]}
END
fi
