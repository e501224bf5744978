package report

import (
	"fmt"
	"strconv"
	"strings"

	"glider/internal/data/budget"
	"glider/internal/lib/text"
)

// Accounts prints what has been spent, against the limits.
func (p Printer) Accounts(accounts []budget.Account) {
	var rows [][]string
	for _, account := range accounts {
		tokens, used := strconv.FormatInt(account.Tokens, 10), "no limit"
		if account.MaxTokens > 0 {
			tokens += fmt.Sprintf(" of %d", account.MaxTokens)
		}
		if account.MaxTokens > 0 || account.MaxUSD > 0 {
			used = fmt.Sprintf("%.0f%%", account.Used*100)
		}
		switch {
		case account.IsSpent():
			used = p.paint(red, used+", nothing more starts")
		case account.Used >= budget.WarnAt:
			used = p.paint(yellow, used)
		case account.MaxTokens == 0 && account.MaxUSD > 0 && account.CostUSD == nil && account.UnknownCostRuns > 0:
			used = "unknown"
		}
		rows = append(rows, []string{
			strings.TrimSpace(fmt.Sprint(account.Scope, " ", text.Inline(account.Name))), tokens, cost(account), used,
		})
	}
	p.table([]string{"BUDGET", "TOKENS", "COST", "USED"}, rows)
}

func cost(account budget.Account) string {
	spent := "$0"
	switch {
	case account.CostUSD != nil && account.UnknownCostRuns > 0:
		spent = fmt.Sprintf("$%.4f + unknown (%s)", *account.CostUSD, text.Count(account.UnknownCostRuns, "run"))
	case account.CostUSD != nil:
		spent = fmt.Sprintf("$%.4f", *account.CostUSD)
	case account.UnknownCostRuns > 0:
		spent = "unknown"
	}
	if account.MaxUSD > 0 {
		spent += " of $" + strconv.FormatFloat(account.MaxUSD, 'f', -1, 64)
	}
	return spent
}
