package cloud_test

import (
	"testing"

	"example.com/hookkit/rules/internal/guard/rule/ruletest"
)

func TestDeletesNameTheirRule(t *testing.T) {
	ruletest.WantEffects(t, map[string]string{
		"aws s3 rm s3://a --recursive":         "cloud.delete-storage, more",
		"terraform -chdir=prod apply -destroy": "iac.destroy, more",
		"docker compose down -v":               "container.compose-down-volumes, more",
		"pytest --drop-db":                     "more",
		"helm uninstall shop":                  "k8s.helm-uninstall, more",
		"kafka-topics --delete --topic orders": "cloud.delete-database, more",
	})
}

func TestLooksAreUnderstoodWhole(t *testing.T) {
	ruletest.WantEffects(t, map[string]string{
		"aws s3 ls":                     "",
		"kubectl get pods -n shop":      "",
		"docker ps -a":                  "",
		"kubectl get secret db -o yaml": "secrets.print-value, more",
		"heroku config":                 "secrets.print-value, more",
		"vercel env pull":               "overwrite .env.local, more",
	})
}
