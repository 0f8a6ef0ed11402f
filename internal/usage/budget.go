package usage

import (
	"fmt"
	"math"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/limits"
)

// Standing says how a month's usage stands against a budget. Its message has no figure that changes as jobs run.
func Standing(budget sealiftv1alpha1.Budget, used Amount, now time.Time) metav1.Condition {
	condition := metav1.Condition{Type: sealiftv1alpha1.QueueBudgetSpent, Status: metav1.ConditionTrue, Reason: "Spent"}
	spent := func(limit string) string {
		return fmt.Sprintf("has spent its monthly budget of %s; new work starts on %s, or once that is raised", limit, MonthOf(now).AddDate(0, 1, 0).Format(time.DateOnly))
	}
	var dollars limits.Money
	if budget.USD != nil {
		dollars = limits.Money(math.Round(budget.USD.AsApproximateFloat64() * float64(limits.Dollar)))
	}
	switch {
	case budget.GPUHours != nil && used.GPUHours >= budget.GPUHours.AsApproximateFloat64():
		condition.Message = spent(strconv.FormatFloat(budget.GPUHours.AsApproximateFloat64(), 'g', 9, 64) + " GPU-hours")
	case budget.USD != nil && used.Cost >= dollars:
		condition.Message = spent(dollars.String())
	case budget.USD != nil && used.Unpriced:
		condition.Status, condition.Reason, condition.Message = metav1.ConditionFalse, "PriceUnknown", "some of its work ran on nodes whose price is unknown, and does not count against its dollars"
	default:
		condition.Status, condition.Reason = metav1.ConditionFalse, "WithinBudget"
	}
	return condition
}
