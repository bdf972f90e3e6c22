package github

import "maps"

// asRuleset lists the rules as GraphQL's RepositoryRule objects.
func (r *Rules) asRuleset() (list []object) {
	if r == nil {
		return nil
	}
	add := func(applies bool, kind string, parameters object) {
		if applies {
			list = append(list, object{"type": kind, "parameters": parameters})
		}
	}
	methods := r.MergeMethods
	if methods == nil {
		methods = []string{"MERGE", "SQUASH", "REBASE"}
	}
	add(r.Approvals > 0 || r.CodeOwners || r.LastPush || r.DismissStale || r.ResolveThreads || r.MergeMethods != nil, "PULL_REQUEST", object{
		"__typename": "PullRequestParameters", "requiredApprovingReviewCount": r.Approvals, "requireCodeOwnerReview": r.CodeOwners,
		"requireLastPushApproval": r.LastPush, "dismissStaleReviewsOnPush": r.DismissStale,
		"requiredReviewThreadResolution": r.ResolveThreads, "allowedMergeMethods": methods,
	})
	add(len(r.Checks) > 0 || r.UpToDate, "REQUIRED_STATUS_CHECKS", object{
		"__typename": "RequiredStatusChecksParameters", "strictRequiredStatusChecksPolicy": r.UpToDate,
		"requiredStatusChecks": each(r.Checks, func(check RequiredCheck) object {
			return object{"context": check.Name, "integrationId": app(check.App)["databaseId"]}
		}),
	})
	add(r.Signatures, "REQUIRED_SIGNATURES", nil)
	add(r.LinearHistory, "REQUIRED_LINEAR_HISTORY", nil)
	add(r.RestrictUpdates, "UPDATE", nil)
	add(r.MergeQueue, "MERGE_QUEUE", nil)
	for _, kind := range r.Other {
		add(true, kind, nil)
	}
	return list
}

// refUpdateRule is what everyone sees of classic protection.
func (v repoView) refUpdateRule(branch string, rules *Rules) object {
	if rules == nil {
		return nil
	}
	return object{
		"pattern": branch, "requiredApprovingReviewCount": rules.Approvals, "requiresCodeOwnerReviews": rules.CodeOwners,
		"requiredStatusCheckContexts":    each(rules.Checks, func(check RequiredCheck) string { return check.Name }),
		"requiresConversationResolution": rules.ResolveThreads, "requiresLinearHistory": rules.LinearHistory,
		"requiresSignatures": rules.Signatures, "viewerCanPush": v.mayWrite() && !rules.RestrictUpdates,
	}
}

// branchProtectionRule is for administrators. Other people get null, and an
// installation an error.
func (v repoView) branchProtectionRule(branch string, rules *Rules) any {
	switch permission := v.token.permission(v.repo); {
	case permission != "ADMIN" && v.token.isInstallation():
		return v.forbidden()
	case permission != "ADMIN" || rules == nil:
		return nil
	}
	fields := v.refUpdateRule(branch, rules)
	maps.Copy(fields, object{
		"requiresApprovingReviews": rules.Approvals > 0 || rules.CodeOwners, "requireLastPushApproval": rules.LastPush,
		"dismissesStaleReviews": rules.DismissStale, "requiresCommitSignatures": rules.Signatures, "restrictsPushes": rules.RestrictUpdates,
		"requiresStatusChecks": len(rules.Checks) > 0 || rules.UpToDate, "requiresStrictStatusChecks": rules.UpToDate,
		"requiredStatusChecks": each(rules.Checks, func(check RequiredCheck) object {
			return object{"context": check.Name, "app": app(check.App)}
		}),
	})
	return fields
}
