package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"glider/internal/data/budget"
	"glider/internal/front/report"
	"glider/internal/ops"
)

func (a *app) budgetCommand() *cli.Command {
	return &cli.Command{
		Name: "budget", Usage: "report tokens and dollars by project, agent and task, against their limits",
		Flags: []cli.Flag{switchFlag("all", "list every task, not only the latest ten"), batchFlag(), jsonFlag()},
		Description: "Limits are set under budget in the config. Glider warns at 80% and starts nothing at 100%.\n\n" +
			"Example:\n   glider budget",
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 0, 0); err != nil {
				return err
			}
			client, err := a.open(c)
			if err != nil {
				return err
			}
			accounts, err := spending(c, client)
			if err != nil {
				return err
			}
			if c.Bool("json") {
				return report.JSON(a.out, accounts, true)
			}
			const latest = 10
			first := slices.IndexFunc(accounts, func(account budget.Account) bool { return account.Scope == budget.Task })
			if first >= 0 && !c.Bool("all") {
				accounts = slices.Delete(accounts, first, max(first, len(accounts)-latest))
			}
			a.out.Accounts(accounts)
			for _, account := range accounts {
				if account.Used >= budget.WarnAt {
					a.hints.Warn(account.Standing())
				}
			}
			return nil
		},
	}
}

func spending(c *cli.Context, client *ops.Client) ([]budget.Account, error) {
	if c.IsSet("batch") {
		return client.BatchSpending(c.String("batch"))
	}
	accounts, _, err := client.Spending()
	return accounts, err
}
