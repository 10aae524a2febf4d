package tool

import "iter"

// passwordFamily has the programs of which nothing is described but their secrets. It is not among
// the families, since to the guard and the arbiter they are as unknown as any other.
var passwordFamily = family{tools: []Tool{
	{Names: "mysqlimport mysqlshow mysqlcheck mysqlpump mysqlbinlog mysqlsh", Opaque: mysqlLogin, Secrets: "-p=?"},
	{Names: "mongoexport mongoimport mongostat mongotop mongofiles", Opaque: "-u= -h= -d= -c= -o= -q=", Secrets: "-p="},
	{Names: "mysqldump mariadb-dump", Opaque: mysqlLogin, Secrets: "-p=?"},
	{Names: "mongodump twine", Opaque: "-u= -d= -c= -r=", Secrets: "-p="},
	{Names: "bcp osql isql tsql", Opaque: "-U= -S= -d= -Q= -i= -o=", Secrets: "-P="},
	{Names: "cypher-shell rabbitmqadmin", Opaque: "-u=", Secrets: "-p="},
	//nolint:misspell // the MQTT broker is spelled so
	{Names: "mosquitto_pub mosquitto_sub ipmitool", Opaque: "-u= -U= -h= -H= -t= -m=", Secrets: "-P="},
	{Names: "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami", Opaque: "-D= -H= -b=", Secrets: "-w="},
	{Names: "smbclient rpcclient", Secrets: "-U= --user="},
	{Names: "keytool jarsigner", Secrets: "-storepass= -keypass= -srcstorepass= -deststorepass="},
	{Names: "skopeo buildah oras crane", Opaque: "-u=", Secrets: "login -p="},
	{Names: "chpasswd", Secrets: "<"},
	{Names: "passwd", Secrets: "--stdin"},
}}

// WithSecrets yields the description of every program that can be given a secret.
func WithSecrets() iter.Seq[*Tool] {
	return func(yield func(*Tool) bool) {
		for t := range toolsOf(append([]*family{&passwordFamily}, families...)) {
			if t.Secrets != "" && !yield(t) {
				return
			}
		}
	}
}
