# ruff: noqa: E501
"""Made-up lessons for measuring recall, all model-written.

Each row is a title, a remedy, and two prompts that are about it: one that shares its main words and one
that puts it another way.
"""

# Subjects that the corpus's conversations are not about.
UNRELATED = """
Pin Terraform provider versions | Give every provider an exact version in required_providers. | add the cloudflare provider to our terraform setup | which version of the AWS plugin should the infra code ask for?
Drain Kubernetes nodes before upgrading them | Run kubectl drain and wait for pods to move. | upgrade the kubernetes nodes in staging | roll the cluster's machines onto the new release
Create Postgres indexes concurrently | Use CREATE INDEX CONCURRENTLY so that writes go on. | add a postgres index on orders.customer_id | lookups by customer are slow, can you index that column?
Redis keys need an expiry | Pass a TTL with every SET. | store the cart under a redis key | cache the cart in redis for a while
localStorage does not work in the purchase WebView | Keep purchase state in IndexedDB. | save the receipt to localStorage in the webview | remember the receipt on the device during checkout
Stripe webhooks arrive more than once | Make the handler idempotent on the event id. | write the handler for the stripe webhook | customers are credited twice when Stripe notifies us
Money is integer cents, never floats | Convert to cents at the edge and round once. | the money field should be a float, right? | add a price with two decimals
Kafka consumers commit offsets after processing | Turn off auto commit; commit when the batch is stored. | write a kafka consumer for the billing topic | we lose events when the listener restarts
Gradle builds need JDK 17 | Set JAVA_HOME to JDK 17 before ./gradlew. | the gradle build complains about the JDK | android compile says unsupported class file version
Run pod install after changing the Podfile | Then open the xcworkspace, not the xcodeproj. | add Alamofire to the Podfile | bring in an iOS networking library
Flutter widgets check mounted after await | Return early if the widget is no longer mounted. | this flutter widget calls setState after an await | setState called after dispose in the profile screen
Unity prefabs are edited in prefab mode | Scene overrides are lost when the prefab is reapplied. | change the enemy prefab in unity | make all the goblins taller
Rust tests with tokio need the multi_thread flavor | Annotate with tokio::test(flavor = multi_thread). | write a tokio test for the rust scheduler | the async case hangs under cargo
Django querysets in templates cause N+1 queries | Add select_related or prefetch_related in the view. | the django template loops over a queryset | the list page makes hundreds of SQL calls
Rails migrations must be reversible | Write up and down when change cannot infer it. | generate a rails migration that drops the nickname | remove nickname from the ActiveRecord schema
Laravel caches its config in production | Run artisan config:clear after editing .env. | laravel ignores my config change | php still sees the old mail settings
Spring transactions do not apply to private methods | Put @Transactional on a public method of another bean. | make this spring method run in a transaction | the rollback does not happen in OrderService
Nginx needs a trailing slash in proxy_pass | Without it the location prefix is forwarded too. | set up nginx proxy_pass for the api | the reverse proxy sends /api/api to the backend
Ansible handlers run only at the end of a play | Use meta flush_handlers when a later task needs the restart. | the ansible handler has not run yet | the playbook checks the port before the service restarts
Helm values override in order | Put the environment's file last on the command line. | which helm values file overrides the other? | the chart ignores the replica count for production
BigQuery tables are filtered by partition | Always constrain event_date, or the whole table is billed. | query the bigquery events table for last week's partition | how many signups are in the warehouse?
Snowflake warehouses must auto suspend | Set AUTO_SUSPEND to 60 seconds. | create a snowflake warehouse for the analysts | give the analysts their own compute
Airflow DAGs keep catchup off | Set catchup=False or it backfills from start_date. | write an airflow dag for the nightly export | schedule the export every night
Spark joins broadcast the small side | Wrap the lookup frame in broadcast(). | this spark job spends an hour on the joins, can we broadcast? | the enrichment stage shuffles too much
Pandas chained assignment silently does nothing | Assign with .loc in one step. | fix the chained assignment in this pandas code | SettingWithCopyWarning in the notebook
PyTorch evaluation needs no_grad | Call model.eval() and wrap in torch.no_grad(). | write the pytorch evaluation loop | validation runs out of GPU memory
CUDA kernels check the last error | Call cudaGetLastError after each launch. | add a cuda kernel for the blur | the GPU code returns zeros
LaTeX references need two passes | Build with latexmk. | the latex references show question marks | citations are missing from the thesis PDF
Arduino interrupts must not call delay | Set a volatile flag and act in loop(). | debounce the button in the arduino interrupt | the board freezes when I press the switch
Solidity withdrawals update balances first | Follow checks, effects, interactions. | write the solidity withdrawal function | let holders take their ether out
Elasticsearch mappings cannot be changed in place | Create a new index, reindex, swap the alias. | change the elasticsearch mapping of title to keyword | make title sortable in the search cluster
RabbitMQ queues are declared durable | Also publish with delivery mode 2. | declare a rabbitmq queue for invoices | jobs vanish when the broker restarts
GraphQL resolvers batch through DataLoader | Never query per parent. | add a graphql resolver for author | each post fetches its author separately
Protobuf field numbers are never reused | Mark removed numbers as reserved. | remove the legacy field from the protobuf message | drop legacy_id from user.proto
S3 buckets block public access | Serve through CloudFront with signed URLs. | create an s3 bucket for avatars | where should uploaded avatars live on AWS?
Lambda cold starts time out behind the VPC | Keep one provisioned instance. | the lambda in the vpc is slow on cold start | the first serverless call takes ten seconds
DynamoDB scans are paginated | Loop on LastEvaluatedKey. | scan the dynamodb table for inactive accounts | the export only has the first megabyte of items
Cron jobs run in UTC on the servers | Convert from Madrid time, and mind daylight saving. | add a cron job at nine, is that UTC? | send the digest every morning at nine
Excel exports need a byte order mark | Write CSV as utf-8-sig. | the excel export garbles accents | names look broken in the spreadsheet
FFmpeg seeks before the input | Put -ss before -i for a fast seek. | use ffmpeg to seek to minute ten and cut a clip | trim the video
WordPress queries go through prepare | Use $wpdb->prepare for every variable. | write a wordpress query for the coupons | look up coupons in the plugin's table
Salesforce triggers must be bulkified | No SOQL inside loops. | add a salesforce trigger on Opportunity | Apex hits the governor limit
Shopify inventory updates are rate limited | Batch them through the bulk mutation. | sync our inventory to shopify | push stock levels to the storefront
Twilio numbers are stored in E.164 | Normalise with libphonenumber first. | send the phone number to twilio | text the customer when it ships
Godot signals are disconnected on exit | Disconnect in _exit_tree. | connect the health signal in godot | the HUD crashes after changing scene
Elixir GenServer calls time out after five seconds | Use cast or a Task for slow work. | call the genserver from the elixir importer | the Phoenix import dies with a timeout
Haskell folds should be strict | Use foldl' to avoid thunks. | sum the list with a fold in haskell | the GHC build leaks space
Las facturas redondean el IVA por línea | Redondea cada línea antes de sumar. | calcula el IVA de la factura | el total con impuestos no cuadra
Las fechas de nómina usan días hábiles | Salta festivos con el calendario oficial. | calcula la fecha de pago de la nómina | ¿cuándo cobran los empleados en diciembre?
Bluetooth scanning needs location permission on Android | Request it before startScan. | start bluetooth scanning on android | the phone finds no beacons
"""

# Subjects that any coding conversation comes close to, so some recalls on the corpus are right.
EVERYDAY = """
Use pnpm in this repo, not npm | Use pnpm for every package command. | install lodash with npm | add lodash
Keep commit subjects short | Stay under 50 characters. | write a short commit subject for this | commit it
Never force push to main | Open a pull request. | force push this to main | overwrite the remote history
Run the linter before committing | Run make lint and fix what it reports. | run the linter and commit | ship it
Do not mock the database in integration tests | Use the test container. | mock the database in this integration test | fake the storage layer here
Generated files are not edited by hand | Change the schema and regenerate. | edit the generated file by hand | patch api_pb2.py
Use the logger, not print | Call log.info with structured fields. | replace print with the logger | show some debug output
Indent with two spaces, not tabs | Follow .editorconfig. | should I indent with tabs? | fix the whitespace
Update the changelog with each feature | Add a line under Unreleased. | update the changelog for this feature | write the release notes
Secrets stay out of the repository | Read them from the environment. | put the secret in the repository config | hard-code the API key
"""


def rows(table: str) -> list[list[str]]:
    return [line.split(" | ") for line in table.strip().split("\n")]
