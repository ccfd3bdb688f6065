# Any of these takes any job, and may be killed at any time.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: indexer
spec:
  replicas: 2
  selector:
    matchLabels: {app: nearmiss, role: index}
  template:
    metadata:
      labels: {app: nearmiss, role: index}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: nearmiss
          image: nearmiss
          args: [worker, --nats=$(NATS_URL), --role=index, "--monitor=0.0.0.0:6478", --log-json]
          envFrom:
            - configMapRef: {name: nearmiss}
            - secretRef: {name: nearmiss}
            - secretRef: {name: nearmiss-hosts, optional: true}
          env:
            - {name: NEARMISS_CACHE_SIZE, value: 30GB}
          ports:
            - {name: monitor, containerPort: 6478}
          readinessProbe:
            httpGet: {path: /healthz, port: monitor}
          resources:
            requests: {cpu: "4", memory: 4Gi, ephemeral-storage: 100Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        # Clones are outside the cache's budget. A pod that outgrows this is replaced by an empty one.
        - {name: data, emptyDir: {sizeLimit: 100Gi}}
        - {name: tmp, emptyDir: {}}
